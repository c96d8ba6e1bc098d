"""Which part of the kit each pitch plays.

The plug-ins' pitches are facts from github.com/lotkey/Drum-MIDI-Converter. A pitch that a map
does not list is as in General MIDI.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from encoders.errors import InputError
from encoders.notes import Notes
from encoders.pitches import ROLE, ROLE_OF_PITCH
from encoders.text import counted

CHOKE = 128  # a hand that stops a cymbal, which is no hit
PARTS = {
    **{"kick": 36, "snare": 38, "side stick": 37, "rack tom": 48, "floor tom": 43},
    **{"closed hi-hat": 42, "open hi-hat": 46, "hi-hat pedal": 44},
    **{"ride": 51, "ride bell": 53, "crash": 49, "percussion": 54, "choke": CHOKE},
}
"""The General MIDI pitch of each part that a map can name."""
ROLE_OF_MAPPED = np.array([*ROLE_OF_PITCH.tolist(), len(ROLE)])


@dataclass(frozen=True)
class DrumMap:
    title: str
    pitches: Mapping[int, int]
    """For each pitch that it lists, General MIDI's."""

    @classmethod
    def of_parts(cls, title: str, parts: Mapping[str, Iterable[int]]) -> DrumMap:
        return cls(title, {pitch: PARTS[part] for part, own in parts.items() for pitch in own})

    @cached_property
    def general_midi(self) -> np.ndarray:
        """Of every pitch. One that plays the same part in both stays, as it may say more."""
        table = np.arange(128, dtype=np.uint8)
        for pitch, meant in self.pitches.items():
            if ROLE_OF_MAPPED[pitch] != ROLE_OF_MAPPED[meant] or pitch not in _KIT:
                table[pitch] = meant
        return table

    def applied(self, notes: Notes) -> Notes:
        """With General MIDI's pitches, and without chokes."""
        pitch = np.where(notes.is_drum, self.general_midi[notes.pitch], notes.pitch)
        if (pitch == notes.pitch).all():
            return notes
        remark = f"its drums are read in {self.title}"
        if (chokes := int((pitch == CHOKE).sum())) == len(notes):
            raise InputError(f"in {self.title} it has only cymbal chokes; check the drum map")
        if chokes:
            remark += f", which leaves out {counted(chokes, 'cymbal choke')}"
        return replace(notes.changed(remark, pitch != CHOKE, pitch=pitch), is_general_midi=True)


def _span(first: int, last: int) -> range:
    return range(first, last + 1)


_KIT = {22, 26, 35, 36, 37, 38, *_span(40, 53), 55, 57, 59}
GENERAL_MIDI = DrumMap("General MIDI's map", {})
DRUM_MAPS = {
    "general_midi": GENERAL_MIDI,
    "addictive_drums_2": DrumMap.of_parts(
        "the map of Addictive Drums 2",
        {
            "kick": [36],
            "snare": [*_span(37, 41), 43, 44, 101],
            "side stick": [42],
            "rack tom": [*_span(67, 70)],
            "floor tom": [65, 66],
            "closed hi-hat": [*_span(49, 53)],
            "open hi-hat": [*_span(54, 58)],
            "hi-hat pedal": [48, 59],
            "ride": [45, 60, 62, 84, 86],
            "ride bell": [61, 85],
            "crash": [46, 77, 79, 81, 89, 91, 93],
            "percussion": [47, 75],
            "choke": [63, 78, 80, 82, 87, 90, 92, 94],
        },
    ),
    "ezdrummer": DrumMap.of_parts(
        "the map of EZdrummer",
        {
            "kick": [36],
            "snare": [38, 40],
            "side stick": [37],
            "rack tom": [45, 47, 48, 78, 80, 82],
            "floor tom": [41, 43, 73, 75],
            "closed hi-hat": [22, 42, 62, 63, 65],
            "open hi-hat": [17, 24, 25, 26, 60],
            "hi-hat pedal": [21, 23],
            "ride": [51, 59],
            "ride bell": [53],
            "crash": [49, 52, 55, 57],
            "percussion": [1, 3, 14],
            "choke": [50, 54, 56, 58, 83],
        },
    ),
    "superior_drummer_3": DrumMap.of_parts(
        "the map of Superior Drummer 3",
        {
            "kick": [34, 35, 36],
            "snare": [38, 39, 40, *_span(68, 71), 125],
            "side stick": [33, 37],
            "rack tom": [45, 48, 77, 78, 81, 82],
            "floor tom": [41, 43, *_span(72, 75)],
            "closed hi-hat": [7, 8, 9, 18, 19, 20, 22, 23, 42, 61, 62, 63, 65, 119],
            "open hi-hat": [*_span(12, 17), 24, 25, 26, 46, 60, 64, *_span(120, 124)],
            "hi-hat pedal": [21],
            "ride": [29, 51, 59, 76, 113, 115, 116],
            "ride bell": [30, 53, 114, 117],
            "crash": [
                27,
                28,
                31,
                32,
                49,
                52,
                55,
                57,
                *_span(84, 93),
                *_span(96, 105),
                *_span(108, 112),
            ],
            "choke": [54, 56, 58, 83, 94, 95, 106, 107, 118],
        },
    ),
    "steven_slate_5": DrumMap.of_parts(
        "the map of Steven Slate Drums 5",
        {
            "kick": [35, 36],
            "snare": [21, 33, 38, 39, 40],
            "side stick": [34, 37],
            "rack tom": [17, 19, 47, 48],
            "floor tom": [12, 14, 41, 43],
            "closed hi-hat": [22, 26, 42, 46, 60, 61, 66, 67],
            "open hi-hat": [*_span(62, 65), *_span(68, 71)],
            "hi-hat pedal": [44, 72, 73],
            "ride": [51, 52, 59],
            "ride bell": [53],
            "crash": [31, 50, 55, 57, *_span(90, 93)],
            "percussion": [*_span(74, 79)],
            "choke": [32, 49, 54, 56, 58],
        },
    ),
}
