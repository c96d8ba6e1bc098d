"""Quick measures of how well notes keep to a grid of beats."""

import numpy as np

from encoders.notes import Notes
from encoders.pitches import ROLE, ROLE_OF_PITCH, VOICE_OF_PITCH

DIVISIONS = np.array([1, 2, 3, 4, 6, 8])
TOGETHER_SECONDS = 0.035
SLOTS = 12
JUDGED_BEATS = 160
_IS_BACKBEAT = np.isin(list(ROLE), ("snare", "side stick", "hi-hat pedal"))


def chord_starts(seconds: np.ndarray) -> np.ndarray:
    """The first of each run of notes that sound as one."""
    return np.flatnonzero(np.diff(seconds, prepend=-np.inf) > TOGETHER_SECONDS)


def pulses(beats: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each of `DIVISIONS` of the beat, the notes' mean phase as a complex number.

    Its size is 1 if all lie on one grid of that division, and near 0 if they follow none.
    """
    turn = np.exp(2j * np.pi * beats)
    return np.array([weights @ turn**division for division in DIVISIONS.tolist()]) / weights.sum()


def is_quantised(beats: np.ndarray) -> bool:
    """Whether nearly all lie on the fine grid that holds any usual value and triplet."""
    return bool(np.cos(2 * np.pi * 24 * beats).mean() > 0.8)


def has_plain_values(beats: np.ndarray, weights: np.ndarray) -> bool:
    """Music at 80 or 90 bpm also lies on a grid of 120, but all in dotted notes or triplets."""
    octaves = np.log2(np.diff(beats))
    is_plain = np.abs(octaves - octaves.round()) < 0.15
    return bool(is_plain.mean() > 0.4 or abs(pulses(beats, weights)[0]) > 0.15)


def starts_on_a_bar_line(notes: Notes) -> bool:
    return abs(notes.onset_beats[0] - notes.bar_lines_beats[notes.bar[0]]) < 0.1


def has_a_backbeat(notes: Notes) -> bool:
    """Whether the kick favours the first of four beats, and the snare or the foot 2 and 4."""
    if notes.metres[0].bar_beats != 4 or abs(notes.onset_beats[0] % 4 - 2) < 0.25:
        return False  # half a bar late would look the same
    role, place, weight = ROLE_OF_PITCH[notes.pitch], notes.place_in_bar(16), notes.velocity**2.0
    kick = np.bincount(place, weight * (role == ROLE["kick"]), 16)
    back = np.bincount(place % 8, weight * _IS_BACKBEAT[role], 8)
    return bool(kick[0] > max(0.8 * kick.max(), kick.sum() / 6) and back[4] > back.sum() / 3)


def bar_repetition(notes: Notes) -> float:
    """How much drumming repeats after one bar or two, as a share of the most after any time."""
    slot = np.rint((notes.onset_beats - notes.onset_beats[0]) * SLOTS).astype(int)
    own = slot < JUDGED_BEATS * SLOTS
    length, bar = slot[own][-1] + 1, round(notes.metres[0].bar_beats * SLOTS)
    size = 2 ** int(length + 16 * SLOTS + 2 * bar).bit_length()
    voice = VOICE_OF_PITCH[notes.pitch[own]].clip(max=2)
    signal = np.bincount(voice * size + slot[own], notes.velocity[own] ** 2.0, 3 * size)
    signal = signal.reshape(3, size) * [[1], [1], [0.5]]
    signal[:, :length] -= signal[:, :length].mean(1, keepdims=True)
    power = (np.abs(np.fft.rfft(signal)) ** 2).sum(0)
    blur = np.cos(np.pi * np.arange(len(power)) / size) ** 4  # forgives a slot's looseness
    lags = np.arange(min(max(16 * SLOTS, 2 * bar), length * 2 // 3) + 1)
    likeness = np.fft.irfft(power * blur)[lags] / (length - lags)
    if bar >= len(lags):
        return 1.0
    return float(
        likeness[bar : 2 * bar + 1 : bar].max() / likeness[min(SLOTS, bar) :].max().clip(1e-9)
    )
