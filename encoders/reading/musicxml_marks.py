"""What single MusicXML elements mean: numbers, pitches, metres, tempi and dynamics."""

import math
import re
from xml.etree.ElementTree import Element

from encoders.errors import InputError

DEFAULT_VELOCITY = 80
FORTE = 90  # the velocity that MusicXML's percentages refer to
MAX_NUMBER = 1e9

_STEPS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_UNITS = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
_UNIT_BEATS = {name: 16 / 2**number for number, name in enumerate(_UNITS)}
_LEVELS = {"pppp": 10, "ppp": 16, "pp": 33, "p": 49, "mp": 64, "mf": 80, "f": 96, "ff": 112}
_LEVELS |= {"ppppp": 5, "pppppp": 1} | dict.fromkeys(("fff", "ffff", "fffff", "ffffff"), 126)
_ACCENT = 112
# The velocity of the marked notes, and that of the notes after them if it changes.
_ACCENTS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(("sf", "sfz", "sffz", "fz", "rf", "rfz"), (_ACCENT, None)),
    **dict.fromkeys(("sfp", "sfzp"), (_ACCENT, _LEVELS["p"])),
    "sfpp": (_ACCENT, _LEVELS["pp"]),
    "fp": (_LEVELS["f"], _LEVELS["p"]),
}
# The usual drum at each place of the staff, from the first line's E4 (64) up.
_DRUM_AT = {64: 35, 65: 36, 67: 41, 69: 43, 71: 45, 72: 38, 74: 47, 76: 48}
_CROSS_AT = {62: 44, 64: 44, 72: 37, 76: 42, 77: 51, 79: 42, 81: 49, 83: 57}
_LOWEST_ON_STAFF = 60
_DRUM_NAMED = {"snare": 38, "bass drum": 36, "hi-hat": 42, "cymbal": 49, "tambourine": 54}
_DRUM_NAMED |= {"cowbell": 56, "triangle": 81, "clap": 39, "wood block": 76, "claves": 75}


def number(text: str | None, default: float = 0) -> float:
    try:
        value = float(text) if text and not text.isspace() else default
    except ValueError:
        value = math.nan
    if not abs(value) <= MAX_NUMBER:
        raise InputError(f"it has '{str(text)[:20]}' where a number belongs; export it again")
    return value


def written_pitch(place: Element) -> int:
    """Of a `pitch`, or of where an `unpitched` stands. A microtone goes to the nearest semitone."""
    prefix = "display-" if place.tag == "unpitched" else ""
    step = place.findtext(f"{prefix}step", "B" if prefix else "").strip().upper()
    if step not in _STEPS:
        raise InputError(f"it has a note named '{step[:20]}'; export it again")
    alter = math.floor(number(place.findtext("alter")) + 0.5)
    return 12 * int(number(place.findtext(f"{prefix}octave"), 4) + 1) + _STEPS[step] + alter


def guessed_drum(place: Element, notehead: str, part_name: str) -> int:
    """By the name of a part that is one drum, or else by the place on a drum staff."""
    pitch = written_pitch(place)
    if place.tag == "pitch" and pitch < _LOWEST_ON_STAFF:  # it is General MIDI's number
        return pitch
    named = [drum for word, drum in _DRUM_NAMED.items() if word in part_name.lower()]
    if len(named) == 1:
        return named[0]
    first, second = (_CROSS_AT, _DRUM_AT) if "x" in notehead else (_DRUM_AT, _CROSS_AT)
    return first.get(pitch) or second.get(pitch, _DRUM_NAMED["snare"])


def metre(time: Element) -> tuple[int, int] | None:
    """3+2/8 and 3/8+1/4 are 5/8. None for free time."""
    fractions = [
        (sum(map(int, re.findall(r"\d{1,4}", beats.text or ""))), int(number(unit.text, 4)))
        for beats, unit in zip(time.findall("beats"), time.findall("beat-type"), strict=False)
    ]
    if not fractions or not all(beats > 0 and 0 < unit <= 1024 for beats, unit in fractions):
        return None
    denominator = math.lcm(*(unit for _, unit in fractions))
    return sum(beats * denominator // unit for beats, unit in fractions), denominator


def bpm(sound: Element | None, metronome: Element | None) -> float | None:
    """In quarter notes. What is to be played wins over what is printed."""
    if sound is not None and (played := _first_number(sound.get("tempo"))):
        return played
    if metronome is None or not (printed := _first_number(metronome.findtext("per-minute"))):
        return None
    return printed * sum(map(_unit_beats, [metronome, *metronome.findall("beat-unit-tied")]))


def _unit_beats(element: Element) -> float:
    plain = _UNIT_BEATS.get(element.findtext("beat-unit", "").strip(), 1)
    return plain * (2 - 0.5 ** len(element.findall("beat-unit-dot")))


def dynamics(sound: Element | None, marks: Element | None) -> tuple[int | None, int | None]:
    """The velocity of the notes at this place only, and that of all notes from here on."""
    names = [] if marks is None else [mark.tag for mark in marks]
    level = next((_LEVELS[name] for name in names if name in _LEVELS), None)
    if accent := next((_ACCENTS[name] for name in names if name in _ACCENTS), None):
        return accent[0], level or accent[1]
    played = None if sound is None else velocity(sound.get("dynamics"))
    return None, played or level


def velocity(percentage: str | None) -> int | None:
    value = _first_number(percentage)
    return min(max(round(value * FORTE / 100), 1), 127) if value else None


def ending_numbers(text: str) -> list[int]:
    """As in `1, 2` or `1-3`."""
    spans = re.findall(r"(\d{1,2})(?:\s*-\s*(\d{1,2}))?", text[:100])
    return [n for first, last in spans for n in range(int(first), int(last or first) + 1)]


def _first_number(text: str | None) -> float | None:
    found = re.search(r"\d{1,6}([.,]\d+)?", text or "")
    return float(found[0].replace(",", ".")) if found else None
