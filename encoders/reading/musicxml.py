"""A MusicXML score as an arrangement: at sounding pitch, ties joined and repeats played out."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from encoders.errors import InputError
from encoders.notes import DEFAULT_BPM, Columns, Metre, TempoMap, check_note_count
from encoders.reading.arrangement import Arrangement
from encoders.reading.musicxml_bars import ROUNDING, Stretch, full_length, played_bars
from encoders.reading.musicxml_file import open_musicxml
from encoders.reading.musicxml_parts import TICKS, Part, WrittenNote
from encoders.reading.note_ends import ends_under_pedal
from encoders.text import counted

LONGEST_GAP_IN_A_TIE = 16 * TICKS  # as from a broken chord's first note to the chord
REPEATED_SHARE = 0.8

type Timeline = list[tuple[int, Stretch]]  # each stretch with the time at which it starts


@dataclass(slots=True)
class _Sounding:
    onset: int
    end: int
    first: WrittenNote
    last: WrittenNote


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A score's many elements form no cycles, and the search for some can take most of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def read_musicxml(content: bytes) -> Arrangement:
    root = open_musicxml(content)
    listings = {listing.get("id"): listing for listing in root.iterfind("part-list/score-part")}
    parts = [Part(element, listings.get(element.get("id"))) for element in root.findall("part")]
    _drop_repeating_tablature(parts)
    if not any(measure.notes for part in parts for measure in part.measures):
        raise InputError("the score has no notes; use one that has")
    timeline: Timeline = []
    metres: list[Metre] = []
    line = 0
    for metre, stretches in played_bars(parts):
        if not metres or (metres[-1].numerator, metres[-1].denominator) != metre:
            metres.append(Metre(*metre, line / TICKS))
        timeline += [(line + start, stretch) for start, stretch in stretches]
        line += full_length(metre)

    played: list[Columns] = []
    names, note_count = [], 0
    for part in parts:
        if notes := _join_ties(part, timeline, note_count):
            played.append(_columns(notes, len(played), part, timeline))
            names.append(part.name)
            note_count += len(notes)
    if not played:
        raise InputError("the score has no notes but hidden ones; use one that has")
    columns = {name: np.concatenate([own[name] for own in played]) for name in played[0]}
    tempo = _tempo_map(parts, timeline, columns["onset_beats"].min() + metres[0].bar_beats)
    return Arrangement(columns, tuple(names), tempo, tuple(metres), remarks=_remarks(parts))


def _drop_repeating_tablature(parts: Sequence[Part]) -> None:
    """A guitar is often written twice, in one part or two, and the staff may be an octave up."""
    if not any(n.in_tablature for part in parts for m in part.measures for n in m.notes):
        return
    staves: dict[tuple[int, str, bool], set[tuple[int, ...]]] = defaultdict(set)
    for number, part in enumerate(parts):
        for index, measure in enumerate(part.measures):
            for note in measure.notes:
                staff = number, note.staff, note.in_tablature
                staves[staff].add((index, note.onset, note.program, note.pitch))
    for (number, name, in_tablature), frets in staves.items():
        if not in_tablature:
            continue
        repeated: set[tuple[int, ...]] = set()
        for (other, _, is_tablature), notes in staves.items():
            if not is_tablature and abs(other - number) <= 1:
                lowered = {(*facts, pitch - 12) for *facts, pitch in notes}
                shared = max(frets & notes, frets & lowered, key=len)
                # Another part may be another player, unless the two are nearly the same.
                if other == number or len(shared) >= REPEATED_SHARE * max(len(frets), len(notes)):
                    repeated |= shared
        for index, measure in enumerate(parts[number].measures):
            measure.notes = [
                note
                for note in measure.notes
                if (note.staff, note.in_tablature) != (name, True)
                or (index, note.onset, note.program, note.pitch) not in repeated
            ]


def _join_ties(part: Part, timeline: Timeline, earlier_notes: int) -> list[_Sounding]:
    sounding: list[_Sounding] = []
    latest: dict[int, dict[str, _Sounding]] = defaultdict(dict)  # by pitch and voice
    for time, stretch in timeline:
        if stretch.measure >= len(part.measures):
            continue
        notes = [note for note in part.measures[stretch.measure].notes if stretch.holds(note.onset)]
        # A tie looks for its note before another voice strikes that pitch.
        for note in sorted(notes, key=lambda note: (note.onset, not note.stops_tie)):
            onset, voices = time + note.onset - stretch.start, latest[note.pitch]
            if note.stops_tie and (held := _tied_to(note, onset, voices)):
                held.end, held.last = onset + note.duration, note
                voices[note.voice] = held
            elif not note.is_hidden:
                sounding.append(_Sounding(onset, onset + note.duration, note, note))
                voices[note.voice] = sounding[-1]
        check_note_count(earlier_notes + len(sounding))
    return sounding


def _tied_to(note: WrittenNote, onset: int, voices: dict[str, _Sounding]) -> _Sounding | None:
    """The note before it in its own voice; or else in another, as ties cross voices."""
    own = voices.get(note.voice)
    if own and abs(onset - own.end) <= ROUNDING:
        return own
    before = [
        held
        for held in voices.values()
        if -ROUNDING <= onset - held.end <= (LONGEST_GAP_IN_A_TIE if held.last.starts_tie else 0)
    ]
    return max(before, key=lambda held: (held.last.starts_tie, held.end), default=None)


def _columns(notes: list[_Sounding], number: int, part: Part, timeline: Timeline) -> Columns:
    onset, end = np.array([(note.onset, note.end) for note in notes], float).T
    pitch, velocity, program, is_drum = np.array(
        [(n.first.pitch, n.first.velocity, n.first.program, n.first.is_drum) for n in notes]
    ).T
    moves = [
        (time + place - stretch.start, is_down)
        for time, stretch in timeline
        if stretch.measure < len(part.measures)
        for place, is_down in part.measures[stretch.measure].pedal
        if stretch.holds(place)
    ]
    sustained_end = end
    if moves:
        times, is_down = np.array(_with_rises(moves), float).T
        sustained_end = ends_under_pedal(onset, end, pitch, times, is_down > 0)
    return {
        "onset_beats": onset / TICKS,
        "duration_beats": (end - onset) / TICKS,
        "pitch": pitch,
        "velocity": velocity,
        "sustained_beats": (sustained_end - onset) / TICKS,
        "part": np.full(len(notes), number),
        "program": program,
        "is_drum": is_drum > 0,
    }


def _with_rises(moves: list[tuple[int, bool]]) -> list[tuple[int, bool]]:
    """A second "Ped." implies that the pedal rose just before it."""
    return sorted({*moves, *((time, False) for time, _ in moves)})


def _tempo_map(parts: Sequence[Part], timeline: Timeline, opening_beats: float) -> TempoMap:
    """A repeat goes back to the tempo of its start. A mark in the opening also holds before it."""
    marks: dict[int, dict[int, float]] = defaultdict(dict)
    for part in reversed(parts):
        for number, measure in enumerate(part.measures):
            marks[number] |= measure.tempi
    at_start: dict[int, float | None] = {}
    bpm = None
    for number in sorted(marks):
        at_start[number] = bpm
        bpm = marks[number][max(marks[number])] if marks[number] else bpm
    changes: dict[float, float] = {}
    for time, stretch in timeline:
        own = {-1: at_start[stretch.measure]} | marks[stretch.measure]
        for place, tempo in sorted(own.items()):
            if tempo and (place < stretch.start or stretch.holds(place)):
                changes[(time + max(place - stretch.start, 0)) / TICKS] = tempo
    if not changes:
        return TempoMap.constant(DEFAULT_BPM, assumed=True)
    first = min(changes)
    is_upbeat = timeline[0][0] > 0 and first < opening_beats
    changes[0] = changes[first] if is_upbeat or not first else DEFAULT_BPM
    starts, tempi = np.array(sorted(changes.items()), float).T
    differs = np.diff(tempi, prepend=0) != 0
    return TempoMap(starts[differs], tempi[differs])


def _remarks(parts: Sequence[Part]) -> tuple[str, ...]:
    remarks = []
    if graces := sum(part.grace_notes for part in parts):
        remarks.append(f"grace notes have no length, which leaves out {counted(graces, 'note')}")
    if silent := sum(part.silent_notes for part in parts):
        remarks.append(
            f"slashes and hidden notes are silent, which leaves out {counted(silent, 'note')}"
        )
    if guessed := sum(part.guessed_drums for part in parts):
        remarks.append(
            f"the drum of {counted(guessed, 'note')} is guessed from the staff or the name"
        )
    if any(part.has_jumps for part in parts):
        remarks.append("its D.C. or D.S. is not followed")
    return tuple(remarks)
