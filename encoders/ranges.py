"""Many ranges of numbers at once."""

import numpy as np


def unrolled(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number of these ranges, after the range that it is in."""
    owner = np.arange(len(counts)).repeat(counts)
    return owner, np.arange(len(owner)) + (starts - counts.cumsum() + counts)[owner]
