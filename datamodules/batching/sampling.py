"""Which training windows are kept, and how often each is drawn."""

from collections.abc import Iterator

import numpy as np


def keep_fraction(
    units: np.ndarray, labels: np.ndarray, fraction: float, random: np.random.Generator
) -> np.ndarray:
    """A mask over windows that keeps a fraction of each class's units, and at least one.

    `units` numbers what is kept or dropped whole: the window itself, or its track. From the same
    random state, a smaller fraction keeps a subset of a larger one.
    """
    kept = []
    for label in np.unique(labels):
        shuffled = random.permutation(np.unique(units[labels == label]))
        kept.append(shuffled[: max(1, round(fraction * len(shuffled)))])
    return np.isin(units, np.concatenate(kept))


def window_probabilities(
    tracks: np.ndarray, labels: np.ndarray, track_balance: float, class_balance: float
) -> np.ndarray:
    weights = np.bincount(tracks)[tracks] ** -float(track_balance)
    weights *= np.bincount(labels, weights)[labels] ** -float(class_balance)
    return weights / weights.sum()


def loss_weights(labels: np.ndarray, probabilities: np.ndarray, class_count: int) -> np.ndarray:
    """Median class frequency over class frequency, as the sampler delivers the classes.

    The corpus's own frequencies would correct a second time what sampling has corrected.
    """
    frequency = np.bincount(labels, probabilities, class_count)
    drawn = frequency > 0
    return np.divide(np.median(frequency[drawn]), frequency, np.zeros(class_count), where=drawn)


def draw_batches(
    probabilities: np.ndarray, size: int, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Full batches of window indices, without end.

    Each epoch is one systematic sample, so a window comes as often as its probability says, give
    or take one. With equal probabilities that is a plain shuffle.
    """
    count = len(probabilities)
    edges = np.cumsum(probabilities)[:-1]
    waiting = np.empty(0, np.int64)
    while True:
        epoch = np.searchsorted(edges, (np.arange(count) + random.random()) / count)
        waiting = np.concatenate([waiting, random.permutation(epoch)])
        while len(waiting) >= size:
            yield waiting[:size]
            waiting = waiting[size:]
