"""What the pictures of notes share."""

import numpy as np
from matplotlib.axes import Axes

from encoders.notes import DRUM_SOUNDS
from encoders.pitches import sound_name

INK = "#1f4e79"
MOST_NAMED_ROWS = 24


def sound_rows(axes: Axes, sounds: np.ndarray) -> np.ndarray:
    """Give each of these sorted sounds a named row, and return the row of every sound."""
    named = range(0, len(sounds), len(sounds) // MOST_NAMED_ROWS + 1)
    axes.set_yticks(named, [sound_name(int(sounds[row])) for row in named], fontsize=7)
    axes.set_ylim(-0.7, max(len(sounds), 1) - 0.3)
    return np.searchsorted(sounds, np.arange(2 * DRUM_SOUNDS))
