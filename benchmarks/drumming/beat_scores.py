"""How well beats are found, on tracks that were re-timed as if played without a click."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from encoders.notes import DEFAULT_BPM, Metre, Notes, TempoMap

TOLERANCE_SECONDS = 0.07
SILENCE_SECONDS, SWING, SWING_SECONDS = (0.2, 3), 0.03, (20, 60)


def without_click(
    notes: Notes, random: Generator, swing: float = SWING
) -> tuple[Notes, np.ndarray, np.ndarray]:
    """After a silence, with a swinging tempo, at 120 bpm in 4/4. Also its beats and downbeats."""
    silence, period = random.uniform(*SILENCE_SECONDS), random.uniform(*SWING_SECONDS)
    depth, phase = swing * period / (2 * np.pi), random.uniform(0, 2 * np.pi)

    def moved(seconds: np.ndarray) -> np.ndarray:
        return (
            silence
            + seconds
            + depth * (np.sin(2 * np.pi * seconds / period + phase) - np.sin(phase))
        )

    onset, end = (
        np.rint(moved(own) * DEFAULT_BPM / 60 * 480) / 480
        for own in (notes.onset_seconds, notes.end_seconds)
    )
    retimed = notes.changed(
        onset_beats=onset,
        duration_beats=end - onset,
        sustained_beats=end - onset,
        tempo=TempoMap.constant(DEFAULT_BPM),
        metres=(Metre(),),
    )
    truth = moved(notes.beats_seconds), moved(notes.downbeats_seconds)
    return replace(retimed, ticks_per_beat=480), *truth


def f_measure(found: np.ndarray, truth: np.ndarray) -> float:
    """Beats are further apart than twice the tolerance, so none can be matched twice."""
    if not len(found) or not len(truth):
        return 0.0
    nearest = found[np.searchsorted((found[1:] + found[:-1]) / 2, truth)]
    return 2 * int((np.abs(nearest - truth) <= TOLERANCE_SECONDS).sum()) / (len(found) + len(truth))
