"""Which column of a step each MIDI pitch goes to. Every pitch has one, so no note is dropped."""

from dataclasses import dataclass

import numpy as np

from encoders.drum_kit import DRUM_NAMES, DRUM_OF_PITCH, ROLE_OF_PITCH, ROLES, drum_name
from encoders.notes import DRUM_SOUNDS
from encoders.settings import Instrument

LOWEST_KEY, HIGHEST_KEY = 21, 108
_PITCH_CLASSES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_PITCHES = np.arange(128)


@dataclass(frozen=True)
class PitchColumns:
    names: tuple[str, ...]
    of_pitch: np.ndarray
    """By `Notes.sound`. Where drums and pitched notes are not mixed, the pitch will do."""

    def __len__(self) -> int:
        return len(self.names)


def sound_name(sound: int) -> str:
    """Of a value of `Notes.sound`."""
    if sound >= DRUM_SOUNDS:
        return drum_name(sound - DRUM_SOUNDS)
    return f"{_PITCH_CLASSES[sound % 12]}{sound // 12 - 1}"


def _by_instrument(drums: PitchColumns, pitched: PitchColumns) -> dict[Instrument, PitchColumns]:
    both = np.append(pitched.of_pitch, drums.of_pitch + len(pitched))
    return {
        "drums": PitchColumns(drums.names, np.tile(drums.of_pitch, 2)),
        "pitched": PitchColumns(pitched.names, np.tile(pitched.of_pitch, 2)),
        "all": PitchColumns(pitched.names + drums.names, both),
    }


KEY_OF_PITCH = np.clip(_PITCHES, LOWEST_KEY + (_PITCHES - LOWEST_KEY) % 12, None)
KEY_OF_PITCH = np.minimum(KEY_OF_PITCH, HIGHEST_KEY - (HIGHEST_KEY - _PITCHES) % 12)
"""Each pitch, moved by octaves onto the piano's 88 keys."""

EXACT = _by_instrument(
    PitchColumns(tuple(DRUM_NAMES.values()), DRUM_OF_PITCH),
    PitchColumns(
        tuple(map(sound_name, range(LOWEST_KEY, HIGHEST_KEY + 1))),
        (KEY_OF_PITCH - LOWEST_KEY).astype(np.uint8),
    ),
)
"""The 22 drums of Groove's kit, the 88 keys, or the keys and then the drums."""

COARSE = _by_instrument(
    PitchColumns(tuple(ROLES), ROLE_OF_PITCH),
    PitchColumns(_PITCH_CLASSES, (_PITCHES % 12).astype(np.uint8)),
)
"""The roles that drums play, the pitch classes, or both."""
