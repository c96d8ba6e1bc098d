"""Telling a file's drum map from how each pitch is played.

A small network gives each map's chance. `benchmarks/drumming/map_training.py` trains it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from encoders.errors import InputError
from encoders.kits.maps import DRUM_MAPS, GENERAL_MIDI, ROLE_OF_MAPPED, DrumMap
from encoders.weights import load_weights

WEIGHTS = Path(__file__).parent / "recognition.safetensors"
TOGETHER_SECONDS = 0.04
BLOCK_SECONDS = 1.5
KICKS = (35, 36)  # the same in every map
GENERAL_MIDI_PITCHES = range(27, 88)  # with those that GS and GM2 add
# Most files are in General MIDI's map, and reading one in another does the most harm.
GENERAL_MIDI_ODDS, IN_A_BAND_ODDS = 8, 1000
LEAST_GAIN = 0.02  # in the share of hits that are expected to be read rightly
REFUSED_FROM = 0.9
FEWEST_REFUSED_HITS = 8

_MAPS = tuple(DRUM_MAPS.values())


def habits(seconds: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """Six numbers for each of the 128 pitches. None depends on beats or on velocities."""
    pitch = pitch.astype(int)
    counts = np.bincount(pitch, minlength=128)
    chord = np.cumsum(np.diff(seconds, prepend=seconds[0]) > TOGETHER_SECONDS)
    has_kick = np.bincount(chord, (pitch == KICKS[0]) | (pitch == KICKS[1])) > 0
    order = np.argsort(pitch, kind="stable")
    goes_on, gaps = np.diff(pitch[order]) == 0, np.diff(seconds[order])
    blocks = (seconds[-1] - seconds[0]) / BLOCK_SECONDS + 1
    is_even = goes_on[1:] & goes_on[:-1] & (np.abs(np.diff(gaps)) < 0.15 * gaps[1:])
    sums = (
        np.bincount(pitch, np.bincount(chord)[chord] > 1, 128),
        np.bincount(pitch, has_kick[chord], 128),
        np.bincount(pitch[order][2:], is_even, 128),
    )
    covered = np.bincount(pitch[order][1:], goes_on * (gaps / BLOCK_SECONDS).clip(max=1), 128)
    columns = [counts > 0, 2 * np.sqrt(counts / len(pitch)), covered / blocks]
    return np.concatenate([*columns, *(own / (counts + 2) for own in sums)], dtype=np.float32)


def recognise(seconds: np.ndarray, pitch: np.ndarray, in_a_band: bool = False) -> DrumMap | None:
    """The map that is expected to read the most hits rightly. None where they fit no known one."""
    weights = load_weights(WEIGHTS)
    hidden = (habits(seconds, pitch) @ weights["input"] + weights["input_bias"]).clip(0)
    logits = hidden @ weights["output"] + weights["output_bias"]
    odds = np.exp(logits - logits.max())
    odds[_MAPS.index(GENERAL_MIDI)] *= IN_A_BAND_ODDS if in_a_band else GENERAL_MIDI_ODDS
    if odds[-1] > REFUSED_FROM * odds.sum() and len(pitch) >= FEWEST_REFUSED_HITS:
        # A band may have any percussion without a kit.
        is_percussion = in_a_band and np.isin(pitch, GENERAL_MIDI_PITCHES).mean() > 0.75
        return GENERAL_MIDI if is_percussion else None
    agreement = _agreements() @ np.bincount(pitch, minlength=128) / len(pitch)
    chances = odds[:-1] / odds.sum()
    right = agreement @ chances + 1e-6 * chances
    right[_MAPS.index(GENERAL_MIDI)] += LEAST_GAIN
    return _MAPS[right.argmax()]


def unknown_map(pitch: np.ndarray) -> InputError:
    counts = np.bincount(pitch)
    most = sorted(np.argsort(-counts)[: min(np.count_nonzero(counts), 5)].tolist())
    return InputError(
        f"its hits fit no known drum map (most are on pitches {', '.join(map(str, most))}); "
        "say what each pitch plays with --drum-map"
    )


@cache
def _agreements() -> np.ndarray:
    """(maps, maps, pitches): whether a pitch plays the same role in both."""
    roles = np.array([ROLE_OF_MAPPED[drum_map.general_midi] for drum_map in _MAPS])
    return (roles[:, None] == roles).astype(float)
