"""How pitches are grouped: into drums, their roles and voices, keys and pitch classes.

Every pitch is in some group, so no note is dropped.
"""

from dataclasses import dataclass

import numpy as np

from encoders.notes import DRUM_SOUNDS
from encoders.settings import Instrument

LOWEST_KEY, HIGHEST_KEY = 21, 108
PITCH_CLASSES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_PITCHES = np.arange(128)


# The Roland kit that Groove was played on.
DRUM_NAMES = {
    22: "closed hi-hat edge",
    26: "open hi-hat edge",
    36: "kick",
    37: "side stick",
    38: "snare",
    40: "snare rim",
    42: "closed hi-hat",
    43: "floor tom",
    44: "hi-hat pedal",
    45: "mid tom",
    46: "open hi-hat",
    47: "mid tom rim",
    48: "high tom",
    49: "crash",
    50: "high tom rim",
    51: "ride",
    52: "crash 2 edge",
    53: "ride bell",
    55: "crash edge",
    57: "crash 2",
    58: "floor tom rim",
    59: "ride edge",
}

# General MIDI pitches that the kit lacks, under the drum that plays their part.
_STAND_INS = {
    36: (35,),  # second kick
    38: (39,),  # clap
    42: (54, 69, 70, 82),  # tambourine, cabasa, maracas, shaker
    43: (41,),  # low floor tom
    45: (61, 64, 66),  # low bongo, conga and timbale
    48: (60, 62, 63, 65),  # high bongo, congas and timbale
    53: (56, 67, 68, 80, 81),  # cowbell, agogos, triangles
}
_OTHER_PERCUSSION = 37


def _drum_of_pitch() -> np.ndarray:
    kit = list(DRUM_NAMES)
    drum = np.full(128, kit.index(_OTHER_PERCUSSION), dtype=np.uint8)
    drum[kit] = np.arange(len(kit))
    for pitch, others in _STAND_INS.items():
        drum[list(others)] = kit.index(pitch)
    return drum


DRUM_OF_PITCH = _drum_of_pitch()
"""The column, 0 to 21, of each MIDI pitch. Every pitch has one, so no hit is dropped."""

ROLES = {
    "kick": (36, 35),
    "snare": (38, 40, 39),
    "side stick": (37, 75, 76, 77),
    "closed hi-hat": (42, 22),
    "open hi-hat": (46, 26),
    "hi-hat pedal": (44,),
    "ride": (51, 59),
    "bell": (53, 56, 67, 68),
    "crash": (49, 52, 55, 57),
    "high tom": (48, 50, 47),
    "low tom": (43, 41, 45, 58),
    "hand drum": (63, 60, 61, 62, 64, 65, 66, 73, 74, 78, 79),
    "shaker": (70, 54, 69, 80, 81, 82),
}
"""The parts that the pitches of any kit play. The last also takes every pitch not listed."""

ROLE = {name: number for number, name in enumerate(ROLES)}
ROLE_OF_PITCH = np.full(128, len(ROLES) - 1, dtype=np.uint8)
for _role, _pitches in enumerate(ROLES.values()):
    ROLE_OF_PITCH[list(_pitches)] = _role


def grouped_roles(grouping: tuple[tuple[str, ...], ...]) -> np.ndarray:
    number = {role: n for n, roles in enumerate(grouping) for role in roles}
    return np.array([number[role] for role in ROLES])[ROLE_OF_PITCH]


VOICES = (
    ("kick",),
    ("snare", "side stick", "high tom", "low tom"),
    ("closed hi-hat", "open hi-hat", "ride", "bell"),
    ("hi-hat pedal",),
    ("crash",),
    ("hand drum", "shaker"),
)
"""The roles that one limb or one player has."""

VOICE_OF_PITCH = grouped_roles(VOICES)


def drum_name(pitch: int) -> str:
    if pitch in DRUM_NAMES:
        return DRUM_NAMES[pitch]
    from pretty_midi import note_number_to_drum_name  # slow to import, and seldom needed

    return note_number_to_drum_name(pitch).lower() or f"pitch {pitch}"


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
    return f"{PITCH_CLASSES[sound % 12]}{sound // 12 - 1}"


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
    PitchColumns(PITCH_CLASSES, (_PITCHES % 12).astype(np.uint8)),
)
"""The roles that drums play, the pitch classes, or both."""
