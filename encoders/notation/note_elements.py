"""MusicXML's `note` elements for one voice's bar: heads, flams, ties, beams and tuplets."""

import math
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

from encoders.notation import staves
from encoders.notation.rhythm import Bar, Grid, Value
from encoders.notation.staves import Voice
from encoders.notes import Notes

FORTE_VELOCITY = 90
MOST_GRACE_NOTES = 3
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}


def add(parent: Element, tag: str, text: object, **attributes: str) -> None:
    SubElement(parent, tag, attributes).text = "".join(filter(str.isprintable, str(text)))


def drum_id(part: str, pitch: int) -> str:
    return f"{part}-I{pitch + 1}"


class NoteWriter:
    def __init__(self, notes: Notes, grid: Grid, part: str, fifths: int) -> None:
        self.notes = notes
        self.grid = grid
        self.part = part
        self.fifths = fifths
        self._is_ghost = staves.ghost_notes(notes)
        self._altered: dict[tuple[str, int], int] = {}

    def write_bar(
        self, measure: Element, bar: Bar, values: list[Value], voice: Voice, number: int
    ) -> None:
        if not any(value.notes for value in values):
            rest = SubElement(measure, "note")
            SubElement(rest, "rest", measure="yes")
            add(rest, "duration", bar.end - bar.start)
            add(rest, "voice", number)
            add(rest, "staff", voice.staff)
            return
        self._altered = {}
        for value, beams in zip(values, _beams(values, bar), strict=True):
            heads = self._heads(measure, value, voice, number)
            chord = [self._note(value, note, voice, number) for note in heads]
            chord = chord or [self._note(value, None, voice, number)]
            for element in chord[1:]:
                element.insert(0, Element("chord"))
            for level, kind in enumerate(beams, 1):
                add(chord[0], "beam", kind, number=str(level))
            _hide_covered_heads(chord)
            _write_notations(chord, value)
            measure.extend(chord)

    def _heads(self, measure: Element, value: Value, voice: Voice, number: int) -> list[int]:
        """A note for each pitch. A drum's other strokes are written here, as grace notes."""
        notes, heads = self.notes, []
        by_pitch = sorted(value.notes, key=lambda note: (notes.pitch[note], notes.velocity[note]))
        for _, same in groupby(by_pitch, notes.pitch.__getitem__):
            *others, loudest = same
            if not notes.is_drum[loudest]:
                heads.append(loudest)
            elif self.grid.onset[loudest] == value.start:  # drums are never tied
                heads.append(loudest)
                # A note that is doubled, as for a layered sound, is no flam.
                strokes = {notes.onset_beats[n] for n in others} - {notes.onset_beats[loudest]}
                if voice.stem == "up":
                    self._grace_notes(measure, loudest, min(len(strokes), MOST_GRACE_NOTES), number)
        return heads

    def _grace_notes(self, measure: Element, note: int, count: int, voice: int) -> None:
        for place in range(count):
            element = SubElement(measure, "note")
            SubElement(element, "grace", slash="yes" if count == 1 else "no")
            self._place_on_staff(element, note)
            SubElement(element, "instrument", id=drum_id(self.part, int(self.notes.pitch[note])))
            add(element, "voice", voice)
            add(element, "type", "eighth" if count == 1 else "16th")
            add(element, "stem", "up")
            add(element, "notehead", staves.drum_head(self.notes.pitch[note])[1])
            for level in ("1", "2") if count > 1 else ():
                add(element, "beam", _beam(place > 0, place < count - 1), number=level)

    def _note(self, value: Value, note: int | None, voice: Voice, number: int) -> Element:
        element, notes, accidental, pitch = Element("note"), self.notes, "", None
        if note is None:
            SubElement(element, "rest")
        else:
            element.set("dynamics", f"{100 * int(notes.velocity[note]) / FORTE_VELOCITY:.1f}")
            accidental = self._place_on_staff(element, note, self.grid.onset[note] < value.start)
        add(element, "duration", value.end - value.start)
        if note is not None and notes.is_drum[note]:
            SubElement(
                element, "instrument", id=drum_id(self.part, pitch := int(notes.pitch[note]))
            )
        elif note is not None:
            if self.grid.onset[note] < value.start:
                SubElement(element, "tie", type="stop")
            if voice.ends[voice.notes.searchsorted(note)] > value.end:
                SubElement(element, "tie", type="start")
        add(element, "voice", number)
        add(element, "type", value.type)
        if value.is_dotted:
            SubElement(element, "dot")
        if accidental:
            add(element, "accidental", accidental)
        if value.tuplets:
            change = SubElement(element, "time-modification")
            add(change, "actual-notes", math.prod(own.actual for own in value.tuplets))
            add(change, "normal-notes", math.prod(own.normal for own in value.tuplets))
        if pitch is not None:
            add(element, "stem", voice.stem)
            ghost = {"parentheses": "yes"} if self._is_ghost[note] else {}
            add(element, "notehead", staves.drum_head(pitch)[1], **ghost)
        add(element, "staff", voice.staff)
        return element

    def _place_on_staff(self, element: Element, note: int, is_tied: bool = False) -> str:
        """Returns the accidental that it needs, if any."""
        pitch = int(self.notes.pitch[note])
        if self.notes.is_drum[note]:
            place, unpitched = staves.drum_head(pitch)[0], SubElement(element, "unpitched")
            add(unpitched, "display-step", place[0])
            add(unpitched, "display-octave", place[1])
            return ""
        step, alteration, octave = staves.spelling(pitch, self.fifths)
        written = SubElement(element, "pitch")
        add(written, "step", step)
        add(written, "alter", alteration)
        add(written, "octave", octave)
        if is_tied:
            return ""
        in_key = (self.fifths + 6 - "FCGDAEB".index(step)) // 7
        expected = self._altered.get((step, octave), in_key)
        self._altered[step, octave] = alteration
        return "" if alteration == expected else _ACCIDENTALS[alteration]


def _hide_covered_heads(chord: list[Element]) -> None:
    """Two sounds of one drum, such as its head and its rim, show as the louder one."""
    taken = set()
    for element in sorted(chord, key=lambda own: -float(own.get("dynamics", 0))):
        if (head := element.find("notehead")) is not None:
            if (place := tuple(own.text for own in element.iterfind("unpitched/*"))) in taken:
                head.text, head.attrib = "none", {}
            taken.add(place)


def _write_notations(chord: list[Element], value: Value) -> None:
    for element in chord:
        marks = [Element("tied", tie.attrib) for tie in element.findall("tie")]
        for level, tuplet in enumerate(value.tuplets if element is chord[0] else (), 1):
            if tuplet.start == value.start:
                marks.append(Element("tuplet", type="start", number=str(level)))
            if tuplet.end == value.end:
                marks.append(Element("tuplet", type="stop", number=str(level)))
        if marks:
            SubElement(element, "notations").extend(marks)


def _beams(values: list[Value], bar: Bar) -> list[list[str]]:
    """For each value, what each of its beams does. They join a beat's notes, across its rests."""
    beams: list[list[str]] = [[] for _ in values]
    flagged = [n for n, value in enumerate(values) if value.notes and value.flags]
    for _, group in groupby(flagged, lambda n: (values[n].start - bar.start) // bar.beat):
        if len(joined := list(group)) < 2:
            continue
        flags = [0, *(values[n].flags for n in joined), 0]
        for place, n in enumerate(joined, 1):
            for level in range(flags[place]):
                hook = "backward hook" if place > 1 else "forward hook"
                beams[n].append(_beam(flags[place - 1] > level, flags[place + 1] > level) or hook)
    return beams


def _beam(from_before: bool, goes_on: bool) -> str:
    if from_before:
        return "continue" if goes_on else "end"
    return "begin" if goes_on else ""
