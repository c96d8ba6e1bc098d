"""Whether a file's beats are real. Free playing that is saved at some tempo has none."""

import numpy as np

from encoders.notes import Notes

SAME_ONSET_BEATS = 0.06
GRIDS = np.array([1, 2, 3, 4, 6, 8])  # to a beat
LONGEST_LAG_BEATS = 0.08  # of a player who is always ahead or behind
STEADY = 0.27  # 1 is always at the same place on a grid, and 0 is anywhere


def follows_its_beats(notes: Notes) -> bool:
    """A track that is too short to tell counts as following them."""
    onsets = notes.onset_beats[np.diff(notes.onset_beats, prepend=-1) > SAME_ONSET_BEATS]
    turns = np.exp(2j * np.pi * np.outer(GRIDS, onsets)).mean(1)
    lags = np.abs(np.angle(turns)) / (2 * np.pi * GRIDS)
    steadiness = np.abs(turns[lags < LONGEST_LAG_BEATS]).max(initial=0)
    return bool(steadiness + 0.5 / np.sqrt(len(onsets)) > STEADY)
