"""Notes and their trees as a MusicXML score."""

from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from encoders.errors import InputError
from encoders.notation import staves
from encoders.notation.note_elements import NoteWriter, add, drum_id
from encoders.notation.rhythm import Bar, Grid
from encoders.notation.staves import Voice
from encoders.notes import Notes
from encoders.pitches import drum_name
from encoders.trees.nodes import Trees

HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">\n'
)
TEMPO_CHANGE = 0.08  # a smaller one gets no mark
LOWEST_PITCH = 13  # MusicXML's octaves start at 0
_CLEF_LINES = {"G": 2, "F": 4, "percussion": 2}


def musicxml_text(notes: Notes, trees: Trees, title: str = "") -> str:
    """A part for each pitched one, and one for all the drums."""
    if (notes.pitch[~notes.is_drum] < LOWEST_PITCH).any():
        raise InputError("it has notes too low for a score, such as key switches; remove them")
    grid, score = Grid(notes, trees), Element("score-partwise", version="4.0")
    if title:
        add(SubElement(score, "work"), "work-title", title)
    listing, marks = SubElement(score, "part-list"), _tempo_marks(notes, grid)
    part_of = np.where(notes.is_drum, len(notes.part_names), notes.part)
    fifths = staves.key_signature(notes.pitch[~notes.is_drum])
    for number, part in enumerate(np.unique(part_of)):
        own, name = np.flatnonzero(part_of == part), f"P{number + 1}"
        _list_part(listing, name, notes, own)
        voices = staves.drum_voices if notes.is_drum[own[0]] else staves.pitched_voices
        writer = NoteWriter(notes, grid, name, fifths)
        _write_bars(SubElement(score, "part", id=name), voices(notes, own, grid), writer, marks)
        marks = {}
    indent(score, " ")
    return HEAD + tostring(score, "unicode") + "\n"


def _list_part(listing: Element, name: str, notes: Notes, own: np.ndarray) -> None:
    entry, first = SubElement(listing, "score-part", id=name), own[0]
    is_drums = notes.is_drum[first]
    title = "Drums" if is_drums else notes.part_names[notes.part[first]]
    add(entry, "part-name", title)
    pitches = np.unique(notes.pitch[own]).tolist() if is_drums else []
    sounds = {drum_id(name, pitch): drum_name(pitch) for pitch in pitches} or {f"{name}-I": title}
    for sound, called in sounds.items():
        add(SubElement(entry, "score-instrument", id=sound), "instrument-name", called)
    for pitch in pitches:
        instrument = SubElement(entry, "midi-instrument", id=drum_id(name, pitch))
        add(instrument, "midi-channel", 10)
        add(instrument, "midi-unpitched", pitch + 1)
    if not is_drums:
        instrument = SubElement(entry, "midi-instrument", id=f"{name}-I")
        add(instrument, "midi-program", int(notes.program[first]) + 1)


def _tempo_marks(notes: Notes, grid: Grid) -> dict[int, int]:
    """Quarter notes a minute, by bar."""
    lines = np.array([0] + [bar.end for bar in grid.bars]) / grid.ticks_per_beat
    bpm = 60 * np.diff(lines) / np.diff(notes.tempo.seconds(lines))
    if notes.bars_are == "found":  # the bars before the playing, and a pick-up's, have no tempo
        first = min(int(notes.bar[0]) + 1, len(bpm) - 1)
        bpm[:first] = bpm[first]
    marks, current = {}, 0.0
    for _, run in groupby(enumerate(bpm.tolist()), lambda bar: round(bar[1])):
        bar, own = next(run)
        if abs(own - current) > TEMPO_CHANGE * current:
            marks[bar], current = max(round(own), 1), own
    return {} if notes.tempo.assumed else marks


def _write_bars(
    part: Element, voices: list[Voice], writer: NoteWriter, marks: dict[int, int]
) -> None:
    grid, before = writer.grid, None
    by_bar = zip(grid.bars, *(grid.values(own.notes, own.ends) for own in voices), strict=True)
    for number, (bar, *values) in enumerate(by_bar):
        measure = SubElement(part, "measure", number=str(number + 1))
        if before is None or before[2:] != bar[2:]:
            _write_attributes(measure, bar, writer, voices if before is None else [])
        if number in marks:
            _write_tempo(measure, marks[number])
        for place, (voice, own) in enumerate(zip(voices, values, strict=True)):
            if voice.stem == "down" and not any(value.notes for value in own):
                continue  # idle feet need no rests
            if place:
                add(SubElement(measure, "backup"), "duration", bar.end - bar.start)
            writer.write_bar(measure, bar, own, voice, place + 1)
        before = bar
    add(SubElement(measure, "barline", location="right"), "bar-style", "light-heavy")


def _write_attributes(measure: Element, bar: Bar, writer: NoteWriter, voices: list[Voice]) -> None:
    """With the `voices` in the first bar; later, only the metre changes."""
    attributes, clefs = SubElement(measure, "attributes"), {v.staff: v.clef for v in voices}
    if voices:
        add(attributes, "divisions", writer.grid.ticks_per_beat)
        fifths = 0 if voices[0].clef == "percussion" else writer.fifths
        add(SubElement(attributes, "key"), "fifths", fifths)
    time = SubElement(attributes, "time")
    add(time, "beats", bar.numerator)
    add(time, "beat-type", bar.denominator)
    if len(clefs) > 1:
        add(attributes, "staves", len(clefs))
    for staff, sign in clefs.items():
        clef = SubElement(attributes, "clef", number=str(staff))
        add(clef, "sign", sign)
        add(clef, "line", _CLEF_LINES[sign])


def _write_tempo(measure: Element, bpm: int) -> None:
    direction = SubElement(measure, "direction", placement="above")
    metronome = SubElement(SubElement(direction, "direction-type"), "metronome")
    add(metronome, "beat-unit", "quarter")
    add(metronome, "per-minute", bpm)
    SubElement(direction, "sound", tempo=str(bpm))
