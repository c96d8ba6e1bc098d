"""The few shapes that named statistics come in. What a track lacks is NaN."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

type Features = dict[str, float]

_PERCENTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_SPREAD = ("mean", "deviation", "low", "lower quartile", "median", "upper quartile", "high")


def spread(name: str, values: np.ndarray) -> Features:
    """`low` and `high` are the 5th and 95th percentiles."""
    names = _names(name, _SPREAD)
    if not len(values):
        return dict.fromkeys(names, np.nan)
    ordered, last = values.astype(float), len(values) - 1
    ordered.sort()
    average = mean(ordered)
    centred = ordered - average
    figures = [average, math.sqrt(centred.dot(centred) / len(values))]
    for percentile in _PERCENTILES:  # `np.percentile` is slow on short arrays
        below = int(place := percentile * last)
        low, high = ordered.item(below), ordered.item(min(below + 1, last))
        figures.append(low + (high - low) * (place - below))
    return dict(zip(names, figures, strict=True))


def shares(
    name: str, kinds: np.ndarray, labels: Sequence[str], weights: np.ndarray | None = None
) -> Features:
    """The share of each kind. `kinds` are indices into `labels`."""
    counts = np.bincount(kinds, weights, len(labels))
    return named(name, labels, counts / (counts.sum() or np.nan))


def named(name: str, labels: Sequence[str], values: np.ndarray) -> Features:
    return dict(zip(_names(name, tuple(labels)), values.tolist(), strict=True))


def mean(values: np.ndarray) -> float:
    return float(np.add.reduce(values)) / len(values) if len(values) else np.nan


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    """0 where either does not vary."""
    if len(one) < 3:
        return np.nan
    one, other = one - mean(one), other - mean(other)
    scale = np.sqrt((one @ one) * (other @ other))
    return float(one @ other / scale) if scale > 1e-9 else 0.0


def entropy(kinds: np.ndarray) -> float:
    """In bits."""
    if not len(kinds):
        return np.nan
    chances = counts_of(kinds) / len(kinds)
    return float(-chances @ np.log2(chances))


def counts_of(kinds: np.ndarray) -> np.ndarray:
    """How often each kind occurs. `np.unique` is slow on short arrays."""
    ordered, is_edge = np.sort(kinds), np.ones(len(kinds) + 1, bool)
    is_edge[1:-1] = ordered[1:] != ordered[:-1]
    edges = is_edge.nonzero()[0]
    return edges[1:] - edges[:-1]


def nearest(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The index of the step that is closest by ratio."""
    return np.searchsorted(np.sqrt(steps[:-1] * steps[1:]), values)


@cache
def _names(name: str, labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{name}, {label}" for label in labels)
