"""What the pictures of notes share."""

import numpy as np
from matplotlib.axes import Axes

from encoders.pitch_columns import pitch_name
from encoders.settings import Instrument

INK = "#1f4e79"
MOST_NAMED_ROWS = 24


def pitch_rows(axes: Axes, pitches: np.ndarray, instrument: Instrument) -> np.ndarray:
    """Give each of these sorted pitches a named row, and return the row of every MIDI pitch."""
    named = range(0, len(pitches), len(pitches) // MOST_NAMED_ROWS + 1)
    axes.set_yticks(named, [pitch_name(int(pitches[row]), instrument) for row in named], fontsize=7)
    axes.set_ylim(-0.7, max(len(pitches), 1) - 0.3)
    return np.searchsorted(pitches, np.arange(128))
