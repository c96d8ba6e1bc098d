"""One part of a MusicXML score as it is written, measure by measure. Times are in `TICKS`."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from encoders.notes import check_note_count
from encoders.reading import musicxml_marks
from encoders.reading.drum_finding import DRUM_WORDS
from encoders.reading.musicxml_marks import DEFAULT_VELOCITY, number

TICKS = 2**10 * 3**3 * 5**2 * 7 * 11 * 13
"""To a beat. Every usual tuplet is a whole number of them, so that times add up exactly."""
FREE_TIME = (0, 4)
_JUMP = re.compile(r"\b(d\. ?[cs]\b|da capo|dal segno)", re.IGNORECASE)


@dataclass(slots=True)
class WrittenNote:
    onset: int
    duration: int
    pitch: int
    velocity: int | None
    program: int
    is_drum: bool
    voice: str
    staff: str
    in_tablature: bool
    is_hidden: bool
    """It can only prolong a note that is tied to it."""
    starts_tie: bool
    stops_tie: bool


class Barline(NamedTuple):
    place: int
    repeat: str
    times: int
    ending: str
    ending_numbers: list[int]


@dataclass
class Measure:
    is_implicit: bool
    length: int = 0
    metre: tuple[int, int] | None = None
    notes: list[WrittenNote] = field(default_factory=list)
    barlines: list[Barline] = field(default_factory=list)
    tempi: dict[int, float] = field(default_factory=dict)
    pedal: list[tuple[int, bool]] = field(default_factory=list)


class Part:
    def __init__(self, element: Element, listing: Element | None) -> None:
        """`listing` is its entry in the score's list of parts."""
        listing = Element("score-part") if listing is None else listing
        self.name = " ".join(listing.findtext("part-name", "").split())
        self.grace_notes = 0
        self.silent_notes = 0
        self.guessed_drums = 0
        self.has_jumps = False
        self.measures: list[Measure] = []
        self._programs: dict[str | None, int] = {}
        self._drums: dict[str | None, int] = {}
        self._on_drum_channel = False
        for instrument in listing.findall("midi-instrument"):
            self._read_instrument(instrument)
        self._program = next(iter(self._programs.values()), 0)
        """Of the notes that name no instrument."""
        self._has_pitches = element.find("measure/note/pitch") is not None
        self._repeated_measures = 0
        self._copied_notes = 0
        self._divisions = 1.0
        # Each of these is by staff, with None for all staves.
        self._transposition: dict[str | None, int] = {None: 0}
        self._slashes: dict[str | None, set[str] | None] = {None: None}  # the voices spared
        self._clefs: dict[str, str] = {}
        # Each of these is by measure and place in it.
        self._levels: dict[tuple[int, int], dict[str, int]] = {(-1, 0): {"1": DEFAULT_VELOCITY}}
        self._accents: dict[tuple[int, int], int] = {}
        for measure in element.findall("measure"):
            self.measures.append(self._read_measure(measure))
        self._apply_dynamics()

    def _read_instrument(self, instrument: Element) -> None:
        name = instrument.get("id")
        if program := int(number(instrument.findtext("midi-program"))):
            self._programs[name] = min(max(program - 1, 0), 127)
        if drum := int(number(instrument.findtext("midi-unpitched"))):
            self._drums[name] = drum - 1
        self._on_drum_channel |= number(instrument.findtext("midi-channel")) == 10

    def _read_measure(self, element: Element) -> Measure:
        measure = Measure(element.get("implicit") == "yes")
        place = onset = 0
        for child in element:
            match child.tag:
                case "note":
                    if child.find("grace") is not None:
                        self.grace_notes += child.find("rest") is None
                        continue
                    duration = self._ticks(child.findtext("duration"))
                    if child.find("chord") is None:
                        onset, place = place, place + duration
                    self._read_note(child, onset, duration, measure)
                case "backup":
                    place = max(place - self._ticks(child.findtext("duration")), 0)
                case "forward":
                    place += self._ticks(child.findtext("duration"))
                case "attributes":
                    self._read_attributes(child, measure)
                case "direction" | "sound":
                    self._read_direction(child, place, measure)
                case "barline":
                    self._read_barline(child, place, measure)
            measure.length = max(measure.length, place)
        if not measure.notes and 0 < self._repeated_measures <= len(self.measures):
            earlier = self.measures[-self._repeated_measures]
            measure.notes = [replace(note) for note in earlier.notes]
            self._copied_notes += len(measure.notes)
            check_note_count(self._copied_notes)
        return measure

    def _ticks(self, divisions: str | None) -> int:
        return round(max(number(divisions), 0) * TICKS / self._divisions)

    def _read_note(self, note: Element, onset: int, duration: int, measure: Measure) -> None:
        written = note.find("pitch")
        if written is None:
            written = note.find("unpitched")
        if written is None or not duration:
            return
        staff = note.findtext("staff", "1").strip()
        voice = note.findtext("voice", "1").strip()
        head = note.findtext("notehead", "").strip()
        unslashed = self._slashes.get(staff, self._slashes[None])
        if head == "slash" or (unslashed is not None and voice not in unslashed):
            self.silent_notes += 1
            return
        named = note.find("instrument")
        instrument = None if named is None else named.get("id")
        clef = self._clefs.get(staff)
        if is_drum := self._is_drum(written, clef, instrument):
            pitch = self._drum(written, head, instrument)
        else:
            shift = self._transposition.get(staff, self._transposition[None])
            pitch = musicxml_marks.written_pitch(written) + shift
        loudness = note.get("dynamics")
        is_hidden = note.get("print-object") == "no" or number(loudness, 1) == 0
        self.silent_notes += is_hidden
        ties = [tie.get("type") for tie in note.findall("tie")]
        for notations in note.findall("notations"):
            ties += [tie.get("type") for tie in notations.findall("tied")]
            if (marks := notations.find("dynamics")) is not None:
                self._read_dynamics(None, marks, onset, staff)
        measure.notes.append(
            WrittenNote(
                onset,
                duration,
                min(max(pitch, 0), 127),
                musicxml_marks.velocity(loudness) if loudness else None,
                self._programs.get(instrument, self._program),
                is_drum,
                voice,
                staff,
                clef == "TAB",
                is_hidden,
                "start" in ties or "continue" in ties,
                "stop" in ties or "continue" in ties,
            )
        )

    def _is_drum(self, written: Element, clef: str | None, instrument: str | None) -> bool:
        if written.tag == "unpitched":  # in a part with pitches, it may be a spoken word
            is_declared = self._on_drum_channel or instrument in self._drums
            return is_declared or clef == "percussion" or not self._has_pitches
        if clef == "percussion":
            return self._on_drum_channel or bool(DRUM_WORDS.search(self.name.lower()))
        return self._on_drum_channel and clef == "TAB"

    def _drum(self, written: Element, head: str, instrument: str | None) -> int:
        if instrument in self._drums:
            return self._drums[instrument]
        if instrument is None and len(self._drums) == 1:
            return next(iter(self._drums.values()))
        self.guessed_drums += 1
        return musicxml_marks.guessed_drum(written, head, self.name)

    def _read_attributes(self, attributes: Element, measure: Measure) -> None:
        for child in attributes:
            staff = child.get("number")
            match child.tag:
                case "divisions" if number(child.text) >= 1e-3:
                    self._divisions = number(child.text)
                case "time":
                    measure.metre = musicxml_marks.metre(child) or FREE_TIME
                case "clef":
                    self._clefs[staff or "1"] = child.findtext("sign", "").strip()
                case "transpose":
                    octaves = number(child.findtext("octave-change"))
                    if staff is None:
                        self._transposition.clear()
                    semitones = round(number(child.findtext("chromatic")) + 12 * octaves)
                    self._transposition[staff] = semitones
                case "measure-style" if (slash := child.find("slash")) is not None:
                    if staff is None:
                        self._slashes.clear()
                    voices = {(own.text or "").strip() for own in slash.findall("except-voice")}
                    self._slashes[staff] = voices if slash.get("type") == "start" else None
                case "measure-style" if (sign := child.find("measure-repeat")) is not None:
                    starts = sign.get("type") == "start"
                    self._repeated_measures = int(number(sign.text, 1)) if starts else 0

    def _read_direction(self, element: Element, place: int, measure: Measure) -> None:
        sound = element if element.tag == "sound" else element.find("sound")
        # A direction's offset only moves its print, unless it says otherwise.
        offset = None if sound is None else sound.find("offset")
        if offset is None:
            offset = element.find("offset[@sound='yes']")
        if offset is not None:
            place = max(place + round(number(offset.text) * TICKS / self._divisions), 0)
        if bpm := musicxml_marks.bpm(sound, element.find("direction-type/metronome")):
            measure.tempi[place] = bpm
        staff = element.findtext("staff", "1").strip()
        self._read_dynamics(sound, element.find("direction-type/dynamics"), place, staff)
        played = {} if sound is None else sound.attrib
        words = " ".join(own.text or "" for own in element.iterfind("direction-type/words"))
        self.has_jumps |= "dacapo" in played or "dalsegno" in played or bool(_JUMP.search(words))
        if (pedal := element.find("direction-type/pedal")) is not None:
            moves = {"start": [True], "stop": [False], "change": [False, True]}
            measure.pedal += [(place, down) for down in moves.get(pedal.get("type", ""), [])]
        elif "damper-pedal" in played:
            measure.pedal.append((place, played["damper-pedal"] not in ("no", "0")))
        for instrument in [] if sound is None else sound.findall("midi-instrument"):
            self._read_instrument(instrument)
            self._program = self._programs.get(instrument.get("id"), self._program)

    def _read_dynamics(
        self, sound: Element | None, marks: Element | None, place: int, staff: str
    ) -> None:
        accent, level = musicxml_marks.dynamics(sound, marks)
        if accent:
            self._accents[len(self.measures), place] = accent
        if level:
            self._levels.setdefault((len(self.measures), place), {})[staff] = level

    def _read_barline(self, barline: Element, place: int, measure: Measure) -> None:
        repeat, ending = (
            {} if (found := barline.find(tag)) is None else found.attrib
            for tag in ("repeat", "ending")
        )
        if repeat or ending:
            measure.barlines.append(
                Barline(
                    0 if barline.get("location") == "left" else place,
                    repeat.get("direction", ""),
                    int(number(repeat.get("times"), 2)),
                    ending.get("type", ""),
                    musicxml_marks.ending_numbers(ending.get("number", "")),
                )
            )

    def _apply_dynamics(self) -> None:
        """By time, since a mark holds for every voice, and every staff without one of its own."""
        changes = sorted(self._levels)
        for index, measure in enumerate(self.measures):
            for note in measure.notes:
                when = index, note.onset
                by_staff = self._levels[changes[bisect_right(changes, when) - 1]]
                level = by_staff.get(note.staff) or next(iter(by_staff.values()))
                note.velocity = note.velocity or self._accents.get(when, level)
