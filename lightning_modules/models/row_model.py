"""A model of rows: a kernel or linear model or trees, over a profile or any encoder's steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from datamodules.batching.window_rows import WindowRows
from encoders.notes import Notes
from encoders.profiles.rows import Row
from lightning_modules.models.kernel import Kernel
from lightning_modules.models.linear import Linear
from lightning_modules.models.model import Arrays, nested, unnested
from lightning_modules.models.trees import Trees
from lightning_modules.models.weighting import softmax
from lightning_modules.settings import RunSettings

MOST_ROWS = 16_000
MOST_OVERLAPPING_ROWS = 5000
ROWS_AT_ONCE = 2000


class Learner(Protocol):
    """A dataclass of arrays, which are saved by their names."""

    @classmethod
    def fit(cls, rows: Sequence[Row], labels: np.ndarray, clusters: np.ndarray) -> Self:
        """There are two classes or more, numbered without a gap."""

    def logits(self, rows: Sequence[Row]) -> np.ndarray: ...


LEARNERS: dict[str, type[Learner]] = {"kernel": Kernel, "linear": Linear, "trees": Trees}
PART_ROWS = {"kernel": 2000, "linear": 2000, "trees": MOST_ROWS}
"""Ridge regression takes cubic time, so more rows are dealt out to the parts of a committee."""


def most_rows(tracks: int) -> int:
    """How many windows of so many tracks are worth training on."""
    return min(max(tracks, MOST_OVERLAPPING_ROWS), MOST_ROWS)


@dataclass(frozen=True)
class RowModel:
    settings: RunSettings
    class_count: int
    parts: tuple[tuple[np.ndarray, Learner | None], ...]
    """The classes that each part has seen, and its learner if they are several."""

    @classmethod
    def fit(
        cls,
        rows: Sequence[Row],
        labels: np.ndarray,
        clusters: np.ndarray,
        settings: RunSettings,
        class_count: int,
    ) -> Self:
        count, parts = -(-len(rows) // PART_ROWS[settings.model]), []
        by_class = np.lexsort((clusters, labels))
        for own in (np.sort(by_class[part::count]) for part in range(count)):
            classes, numbers = np.unique(labels[own], return_inverse=True)
            learner = None
            if len(classes) > 1:
                learner = LEARNERS[settings.model].fit(
                    [rows[n] for n in own], numbers, clusters[own]
                )
            parts.append((classes, learner))
        return cls(settings, class_count, tuple(parts))

    @property
    def parameter_count(self) -> int:
        return sum(array.size for array in self.arrays().values())

    def predict(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        rows = WindowRows(tracks, ["the track"] * len(tracks), self.settings, self.settings.tempo)
        return self.predict_rows(rows.of(windows))

    def predict_rows(self, rows: Sequence[Row]) -> np.ndarray:
        probabilities = np.zeros((len(rows), self.class_count))
        for start in range(0, len(rows), ROWS_AT_ONCE):
            own = slice(start, start + ROWS_AT_ONCE)
            for classes, learner in self.parts:
                probabilities[own, classes] += softmax(learner.logits(rows[own])) if learner else 1
        return probabilities / len(self.parts)

    def arrays(self) -> Arrays:
        return nested([{"classes": c} | (vars(own) if own else {}) for c, own in self.parts])

    @classmethod
    def load(cls, arrays: Arrays, settings: RunSettings, class_count: int) -> Self:
        parts = []
        for part in unnested(arrays):
            classes = part.pop("classes")
            parts.append((classes, LEARNERS[settings.model](**part) if len(classes) > 1 else None))
        if not parts:
            raise ValueError("the model is empty")
        return cls(settings, class_count, tuple(parts))
