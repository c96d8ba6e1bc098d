"""Which training windows are kept, and how often each is drawn."""

from collections.abc import Iterator

import numpy as np

from datamodules.settings import DataSettings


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


def fraction_of(
    windows: np.ndarray, labels: np.ndarray, settings: DataSettings, seed: int
) -> np.ndarray:
    """The training windows that `data_fraction` keeps. `labels` are the tracks'."""
    units = windows["track"] if settings.fraction_of == "tracks" else np.arange(len(windows))
    random = np.random.default_rng([seed, 0])
    return windows[keep_fraction(units, labels[windows["track"]], settings.data_fraction, random)]


def window_probabilities(
    tracks: np.ndarray, labels: np.ndarray, track_balance: float, class_balance: float
) -> np.ndarray:
    weights = np.bincount(tracks)[tracks] ** -float(track_balance)
    weights *= np.bincount(labels, weights)[labels] ** -float(class_balance)
    return weights / weights.sum()


def thinned(
    windows: np.ndarray, labels: np.ndarray, settings: DataSettings, most: int
) -> np.ndarray:
    """At most so many, taken at even steps with the balances that a network's are drawn with."""
    if len(windows) <= most:
        return windows
    tracks, balances = windows["track"], (settings.track_balance, settings.class_balance)
    edges = window_probabilities(tracks, labels[tracks], *balances).cumsum()[:-1]
    return windows[np.unique(np.searchsorted(edges, (np.arange(most) + 0.5) / most))]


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
