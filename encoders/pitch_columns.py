"""Which column of a step each MIDI pitch goes to. Every pitch has one, so no note is dropped."""

from dataclasses import dataclass

import numpy as np

from encoders.drum_kit import DRUM_NAMES, DRUM_OF_PITCH, ROLE_OF_PITCH, ROLES, drum_name
from encoders.settings import Instrument

LOWEST_KEY, HIGHEST_KEY = 21, 108
_PITCH_CLASSES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_PITCHES = np.arange(128)


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]
    of_pitch: np.ndarray

    def __len__(self) -> int:
        return len(self.names)


def pitch_name(pitch: int, instrument: Instrument) -> str:
    if instrument == "drums":
        return drum_name(pitch)
    return f"{_PITCH_CLASSES[pitch % 12]}{pitch // 12 - 1}"


KEY_OF_PITCH = np.clip(_PITCHES, LOWEST_KEY + (_PITCHES - LOWEST_KEY) % 12, None)
KEY_OF_PITCH = np.minimum(KEY_OF_PITCH, HIGHEST_KEY - (HIGHEST_KEY - _PITCHES) % 12)
"""Each pitch, moved by octaves onto the piano's 88 keys."""

EXACT: dict[Instrument, Columns] = {
    "drums": Columns(tuple(DRUM_NAMES.values()), DRUM_OF_PITCH),
    "pitched": Columns(
        tuple(pitch_name(key, "pitched") for key in range(LOWEST_KEY, HIGHEST_KEY + 1)),
        (KEY_OF_PITCH - LOWEST_KEY).astype(np.uint8),
    ),
}
"""The 22 drums of Groove's kit, or the 88 keys."""

COARSE: dict[Instrument, Columns] = {
    "drums": Columns(tuple(ROLES), ROLE_OF_PITCH),
    "pitched": Columns(_PITCH_CLASSES, (_PITCHES % 12).astype(np.uint8)),
}
"""The parts that drums play, or the pitch classes."""
