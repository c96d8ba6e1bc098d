"""MusicXML, plain or compressed, through music21.

Ties are joined, repeats and their endings are played out, and a pick-up ends its bar. Chord
symbols, grace notes and dynamics are left out, and D.C. and D.S. are not followed.
"""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any
from xml.etree import ElementTree

import numpy as np

from encoders.errors import InputError
from encoders.notes import DEFAULT_BPM, MAX_BARS, MAX_NOTES, Metre, Notes, TempoMap
from encoders.repeats import Bracket, Signs, played_order

MAX_XML_BYTES = 32 * 2**20
VELOCITY = 80
# What says nothing about the notes. Without it music21 is faster, and trips less often.
_UNREAD = {"harmony", "figured-bass", "print", "lyric", "notations", "beam", "stem", "credit"}


@dataclass(frozen=True)
class _Bar:
    """One written measure of all parts. A note is an onset, a duration, a pitch and a tie."""

    metre: tuple[int, int]
    beats: Fraction
    notes: list[tuple[Fraction, Fraction, int, bool]]
    bpm: float | None
    signs: Signs
    is_first: bool

    @property
    def full_beats(self) -> Fraction:
        return Fraction(4 * self.metre[0], self.metre[1])


def parse_score(content: bytes, part: str | None = None) -> Notes:
    """All parts, or the one with this name or number."""
    parts = list(_import(_xml(content)).parts)
    if part is not None:
        names = [(p.partName or "").strip().casefold() for p in parts]
        numbered = enumerate(zip(parts, names, strict=True), 1)
        parts = [
            p for number, (p, name) in numbered if part.strip().casefold() in (name, str(number))
        ]
        if not parts:
            raise InputError(f"it has no part '{part}'; give --track a number up to {len(names)}")
    bars = _written(parts)
    order = played_order([bar.signs for bar in bars], [b for p in parts[:1] for b in _brackets(p)])
    return _lay_out([bars[number] for number in islice(order, MAX_BARS + 1)])


def _xml(content: bytes) -> bytes:
    if not content.startswith(b"PK"):
        return content
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # container.xml should name the score, but is often malformed.
            scores = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith("xml")
                and not member.filename.startswith(("META-INF", "__MACOSX"))
            ]
            score = max(scores, key=lambda member: member.file_size)
            if score.file_size > MAX_XML_BYTES:
                raise InputError(f"it unpacks past the limit of {MAX_XML_BYTES >> 20} MB; split it")
            return archive.read(score)
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, OSError):
        raise InputError("the archive is damaged or holds no score; export it again") from None


def _import(xml: bytes) -> Any:
    try:
        from music21.musicxml.xmlToM21 import MusicXMLImporter
    except ImportError:
        raise InputError(
            "reading MusicXML needs music21: install groovetree with its extra, '.[musicxml]'"
        ) from None
    try:
        root = ElementTree.fromstring(xml)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"not valid XML ({error}); export it again as MusicXML") from None
    if root.tag != "score-partwise":
        raise InputError("not a MusicXML score in partwise form; export it again as MusicXML")
    for parent in [root, *root.iter("measure"), *root.iter("note")]:
        parent[:] = [child for child in parent if _is_read(child)]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return MusicXMLImporter().xmlRootToScore(root)
    except Exception as error:  # on a damaged score, music21 raises errors of any kind
        raise InputError(f"the score can't be read ({error}); export it again") from None


def _is_read(element: ElementTree.Element) -> bool:
    if element.tag == "direction":
        return any(element.find(path) is not None for path in ("*/metronome", "sound[@tempo]"))
    return element.tag not in _UNREAD


def _written(parts: list[Any]) -> list[_Bar]:
    bars, metre = [], (4, 4)
    measures = (list(part.getElementsByClass("Measure")) for part in parts)
    for number, staves in enumerate(zip(*measures, strict=False)):
        first, flat = staves[0], [staff.flatten() for staff in staves]
        if signature := first.timeSignature:
            metre = signature.numerator, signature.denominator
        # A resting part fills its measure, even if that is a pick-up.
        playing = [staff for staff in flat if staff.notes] or flat
        events = [event for staff in playing for event in staff.notesAndRests]
        tempi = [m.getQuarterBPM() for s in flat for m in s.getElementsByClass("MetronomeMark")]
        opening, closing = first.leftBarline, first.rightBarline
        repeats = getattr(closing, "direction", "") == "end"
        bars.append(
            _Bar(
                metre,
                max(
                    (_beats(e.offset) + _beats(e.quarterLength) for e in events), default=_beats(0)
                ),
                [note for event in events for note in _notes(event)],
                next((bpm for bpm in tempi if bpm and bpm > 0), None),
                Signs(
                    getattr(opening, "direction", "") == "start",
                    (closing.times or 2) if repeats else 0,
                ),
                number == 0,
            )
        )
    return bars


def _beats(quarters: Any) -> Fraction:
    return Fraction(quarters).limit_denominator(960)


def _notes(event: Any) -> Iterator[tuple[Fraction, Fraction, int, bool]]:
    for note in event.notes if event.isChord else [event]:
        if note.isNote and event.quarterLength:
            tied = note.tie is not None and note.tie.type != "start"
            yield _beats(event.offset), _beats(event.quarterLength), note.pitch.midi, tied


def _brackets(part: Any) -> Iterator[Bracket]:
    place = {id(measure): n for n, measure in enumerate(part.getElementsByClass("Measure"))}
    for bracket in part.getElementsByClass("RepeatBracket"):
        if spanned := [place[id(m)] for m in bracket.getSpannedElements() if id(m) in place]:
            yield Bracket(min(spanned), max(spanned) + 1, list(bracket.numberRange))


def _lay_out(bars: list[_Bar]) -> Notes:
    if len(bars) > MAX_BARS or sum(len(bar.notes) for bar in bars) > MAX_NOTES:
        raise InputError(f"past the limit of {MAX_BARS:,} bars or {MAX_NOTES:,} notes; split it")
    rows: list[list[Any]] = []  # onset, end, pitch
    latest: dict[int, list[Any]] = {}
    metres: list[Metre] = []
    tempi: dict[float, float] = {}
    line = Fraction(0)
    for metre, beats, pieces in _whole_bars(bars):
        if not metres or (metres[-1].numerator, metres[-1].denominator) != metre:
            metres.append(Metre(*metre, float(line)))
        for start, bar in pieces:
            if bar.bpm:
                tempi[float(line + start) if tempi else 0.0] = bar.bpm
            for offset, duration, pitch, tied in sorted(bar.notes):
                onset = line + start + offset
                if tied and pitch in latest and latest[pitch][1] == onset:
                    latest[pitch][1] += duration
                else:
                    latest[pitch] = [onset, onset + duration, pitch]
                    rows.append(latest[pitch])
        line += beats
    if not rows:
        raise InputError("the score has no pitched notes; use one that has")
    onset_beats, end_beats, pitches = np.array(rows, float).T
    tempo = TempoMap(np.array(list(tempi)), np.array(list(tempi.values()), float))
    return Notes.arrange(
        onset_beats,
        end_beats - onset_beats,
        pitches,
        np.full(len(rows), VELOCITY),
        tempo if tempi else TempoMap.constant(DEFAULT_BPM, assumed=True),
        tuple(metres),
        instrument="pitched",
    )


def _whole_bars(
    bars: list[_Bar],
) -> Iterator[tuple[tuple[int, int], Fraction, list[tuple[Fraction, _Bar]]]]:
    """Each bar's metre and length, and the measures in it with where they start.

    Two short measures that fit one bar share it, as on both sides of a repeat sign.
    """
    place = 0
    while place < len(bars):
        bar, following = bars[place], bars[place + 1 : place + 2]
        full, metre = bar.full_beats, bar.metre
        pieces = [(Fraction(0), bar)]
        if bar.is_first and following and 0 < bar.beats < following[0].full_beats >= full:
            full, metre = following[0].full_beats, following[0].metre
            pieces = [(full - bar.beats, bar)]
        elif following and 0 < bar.beats < bar.beats + following[0].beats <= full:
            pieces.append((full - following[0].beats, following[0]))
        elif bar.beats >= full + Fraction(1, 2):  # less is a rounding error, or a slip of the pen
            metre = int(bar.beats * 2), 8
            full = Fraction(metre[0], 2)
        place += len(pieces)
        yield metre, full, pieces
