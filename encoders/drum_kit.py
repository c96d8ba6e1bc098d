"""The 22 drums of the Roland kit that Groove was played on, and where other pitches go."""

import numpy as np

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
DRUM_COUNT = len(DRUM_NAMES)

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
    drum[kit] = np.arange(DRUM_COUNT)
    for pitch, others in _STAND_INS.items():
        drum[list(others)] = kit.index(pitch)
    return drum


DRUM_OF_PITCH = _drum_of_pitch()
"""The column, 0 to 21, of each MIDI pitch. Every pitch has one, so no hit is dropped."""


def drum_name(pitch: int) -> str:
    if pitch in DRUM_NAMES:
        return DRUM_NAMES[pitch]
    from pretty_midi import note_number_to_drum_name  # slow to import, and seldom needed

    return note_number_to_drum_name(pitch).lower() or f"pitch {pitch}"
