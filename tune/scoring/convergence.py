"""Whether a run had learnt what it could."""

import numpy as np

FEWEST_PASSES = 2
LARGEST_LATE_GAIN = 0.01
LEAST_LEARNT = 0.1  # of the way from guessing to a perfect score


def has_converged(curve: np.ndarray, passes: float, chance: float) -> bool:
    """Whether it was long enough to tell, beat guessing, and gained nothing in its last third.

    `curve` has a row of step and score per validation. A decaying rate flattens any curve's end,
    and so does learning nothing, so a flat end alone proves nothing.
    """
    steps, scores = curve.T
    has_learnt = scores.max() >= chance + LEAST_LEARNT * (1 - chance)
    if passes < FEWEST_PASSES or len(curve) < 2 or not has_learnt:
        return False
    two_thirds = np.abs(steps[:-1] - steps[-1] * 2 / 3).argmin()
    return bool(scores.max() - scores[: two_thirds + 1].max() < LARGEST_LATE_GAIN)
