"""A model of rows: a kernel or linear model or trees, over a profile or any encoder's steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from datamodules.batching.window_rows import WindowRows
from datamodules.targets.target import Target
from encoders.notes import Notes
from encoders.profiles.rows import Row
from lightning_modules.models.kernel import Kernel
from lightning_modules.models.linear import Linear
from lightning_modules.models.model import Arrays, nested, unnested
from lightning_modules.models.ranks import ranked
from lightning_modules.models.trees import Trees
from lightning_modules.settings import RunSettings

MOST_ROWS = 16_000
MOST_OVERLAPPING_ROWS = 5000
VALUES_AT_ONCE = 1_000_000


class Learner(Protocol):
    """A dataclass of arrays, which are saved by their names."""

    @property
    def quantiles(self) -> np.ndarray: ...

    @classmethod
    def fit(
        cls, target: Target, rows: Sequence[Row], labels: np.ndarray, clusters: np.ndarray
    ) -> Self:
        """Of classes there are two or more, and each has a row."""

    def logits(self, rows: Sequence[Row]) -> np.ndarray: ...

    def vectors(self, rows: Sequence[Row]) -> np.ndarray:
        """The rows, with each column weighted by its use to the model."""


LEARNERS: dict[str, type[Learner]] = {"kernel": Kernel, "linear": Linear, "trees": Trees}
PART_ROWS = {"kernel": 2000, "linear": 2000, "trees": MOST_ROWS}
"""Ridge regression takes cubic time, so more rows are dealt out to the parts of a committee."""


def most_rows(tracks: int) -> int:
    """How many windows of so many tracks are worth training on."""
    return min(max(tracks, MOST_OVERLAPPING_ROWS), MOST_ROWS)


@dataclass(frozen=True)
class RowModel:
    settings: RunSettings
    target: Target
    parts: tuple[tuple[np.ndarray, Learner | None], ...]
    """The target's names that each part has seen, and its learner unless that is one class."""

    @classmethod
    def fit(
        cls,
        rows: Sequence[Row],
        labels: np.ndarray,
        clusters: np.ndarray,
        settings: RunSettings,
        target: Target,
    ) -> Self:
        count, parts = -(-len(rows) // PART_ROWS[settings.model]), []
        by_class = np.lexsort((clusters, target.classes_of(labels)))
        for own in (np.sort(by_class[part::count]) for part in range(count)):
            columns, own_labels = target.restricted(labels[own])
            learner = None
            if _has_choice(target, columns):
                learner = LEARNERS[settings.model].fit(
                    _among(target, columns), [rows[n] for n in own], own_labels, clusters[own]
                )
            parts.append((columns, learner))
        return cls(settings, target, tuple(parts))

    @property
    def parameter_count(self) -> int:
        return sum(array.size for array in self.arrays().values())

    def predict(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        return self.predict_rows(self.rows(tracks, windows))

    def embed(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        rows, learner = self.rows(tracks, windows), self.parts[0][1]
        return learner.vectors(rows) if learner else np.ones((len(rows), 1))

    def rows(self, tracks: Sequence[Notes], windows: np.ndarray) -> list[Row]:
        names = ["the track"] * len(tracks)
        return WindowRows(tracks, names, self.settings, self.settings.tempo).of(windows)

    def predict_rows(self, rows: Sequence[Row]) -> np.ndarray:
        outputs = np.zeros((len(rows), len(self.target.names)))
        size = VALUES_AT_ONCE // max(max(len(row.values) for row in rows), 1000) + 1
        for start in range(0, len(rows), size):
            own = slice(start, start + size)
            for columns, learner in self.parts:
                outputs[own, columns] += (
                    self.target.outputs(learner.logits(rows[own])) if learner else 1
                )
        return outputs / len(self.parts)

    def standing(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each column, these rows' mean rank among the training rows, and their quartiles."""
        scale = next(learner.quantiles for _, learner in self.parts if learner)
        return ranked(values, scale).mean(0), np.percentile(scale, [25, 75], axis=1).T

    def arrays(self) -> Arrays:
        return nested([{"classes": c} | (vars(own) if own else {}) for c, own in self.parts])

    @classmethod
    def load(cls, arrays: Arrays, settings: RunSettings, target: Target) -> Self:
        parts = []
        for part in unnested(arrays):
            columns = part.pop("classes")
            learner = LEARNERS[settings.model](**part) if _has_choice(target, columns) else None
            parts.append((columns, learner))
        if not parts:
            raise ValueError("the model is empty")
        return cls(settings, target, tuple(parts))


def _has_choice(target: Target, columns: np.ndarray) -> bool:
    return len(columns) > 1 or not target.is_exclusive


def _among(target: Target, columns: np.ndarray) -> Target:
    return replace(target, names=tuple(target.names[column] for column in columns))
