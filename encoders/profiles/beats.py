"""Whether a file's beats are real. Free playing that is saved at some tempo has none."""

import numpy as np

from encoders.beats.pulse import DIVISIONS, pulses
from encoders.notes import Notes

SAME_ONSET_BEATS = 0.06
LONGEST_LAG_BEATS = 0.08  # of a player who is always ahead or behind
STEADY = 0.27  # 1 is always at the same place on a grid, and 0 is anywhere


def follows_its_beats(notes: Notes) -> bool:
    """A track that is too short to tell counts as following them."""
    onsets = notes.onset_beats[np.diff(notes.onset_beats, prepend=-1) > SAME_ONSET_BEATS]
    turns = pulses(onsets, np.ones(len(onsets)))
    lags = np.abs(np.angle(turns)) / (2 * np.pi * DIVISIONS)
    steadiness = np.abs(turns[lags < LONGEST_LAG_BEATS]).max(initial=0)
    return bool(steadiness + 0.5 / np.sqrt(len(onsets)) > STEADY)
