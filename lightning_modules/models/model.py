"""What every kind of model has in common, once it is fitted."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from encoders.notes import Notes

type Arrays = dict[str, np.ndarray]


class Model(Protocol):
    @property
    def parameter_count(self) -> int: ...

    def predict(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        """The target's outputs: a row of probabilities, or a value, for each window."""

    def embed(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        """A vector for each window."""

    def arrays(self) -> Arrays:
        """All that it has learnt. Its class's `load` takes these."""


def nested(parts: Sequence[Arrays]) -> Arrays:
    return {f"{n}/{name}": array for n, part in enumerate(parts) for name, array in part.items()}


def unnested(arrays: Arrays) -> list[Arrays]:
    parts: dict[int, Arrays] = {}
    for key, array in arrays.items():
        number, _, name = key.partition("/")
        parts.setdefault(int(number), {})[name] = array
    return [parts[number] for number in range(len(parts))]


def track_means(windows: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A row for each track that has a window, in order."""
    _, track = np.unique(windows["track"], return_inverse=True)
    sums = np.zeros((track.max() + 1, rows.shape[1]))
    np.add.at(sums, track, rows)
    return sums / np.bincount(track)[:, None]
