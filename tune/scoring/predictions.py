"""What a run predicted for each window. Every score is computed from this."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from datamodules.targets.registry import TARGETS
from datamodules.targets.target import Target

PREDICTIONS_FILE = "predictions.json"
NO_CLASS = "(none)"


@dataclass(frozen=True)
class Predictions:
    """One element, or row, per window."""

    target: Target
    split: np.ndarray
    track: np.ndarray
    cluster: np.ndarray
    """Shared by the tracks that an interval draws together."""
    first_bar: np.ndarray
    label: np.ndarray
    outputs: np.ndarray
    is_answered: np.ndarray
    """False where the track is so unlike the training tracks that no class is named."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(parts[0].target, *map(np.concatenate, columns))

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.names

    def of_split(self, split: str) -> Self:
        return self.where(self.split == split)

    def by_track(self) -> Self:
        """One row per track, in order of their names, with the mean of its outputs."""
        _, first, track = np.unique(self.track, return_index=True, return_inverse=True)
        sums = np.zeros((len(first), len(self.classes)))
        np.add.at(sums, track, self.outputs)
        return replace(self.where(first), outputs=sums / np.bincount(track)[:, None])

    def _columns(self) -> tuple[np.ndarray, ...]:
        return tuple(vars(self).values())[1:]

    def where(self, rows: np.ndarray) -> Self:
        return type(self)(self.target, *(column[rows] for column in self._columns()))

    @property
    def positive(self) -> int:
        """Of two classes, the one that the AUC and the ROC curve are about."""
        return self.classes.index("ai") if "ai" in self.classes else 1

    @property
    def has_auc(self) -> bool:
        return self.target.is_exclusive and len(self.classes) == len(set(self.label)) == 2

    @property
    def guesses(self) -> np.ndarray:
        """Each row's class; one past the last where none is named."""
        return np.where(self.is_answered, self.outputs.argmax(1), len(self.classes))

    @property
    def guess_names(self) -> tuple[str, ...]:
        return self.classes if self.is_answered.all() else (*self.classes, NO_CLASS)

    def confusion(self) -> np.ndarray:
        """With the true class in rows, and a column for each of `guess_names`."""
        rows, columns = len(self.classes), len(self.guess_names)
        cells = self.label * columns + self.guesses
        return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)

    def to_table(self) -> dict[str, list]:
        """For MLflow's `log_table`, with bars counted from 1."""
        prefix = self.target.column_prefix
        columns = {
            "split": self.split,
            "track": self.track,
            "bar": self.first_bar + 1,
            "label": np.array(self.target.texts(self.label)),
            **dict(zip((prefix + name for name in self.classes), self.outputs.T, strict=True)),
            "cluster": self.cluster,
            "answered": self.is_answered,
        }
        return {name: column.tolist() for name, column in columns.items()}

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        table = json.loads(content)
        arrays = map(np.array, zip(*table["data"], strict=True))
        columns = dict(zip(table["columns"], arrays, strict=True))
        for kind in TARGETS.values():
            if named := [name for name in columns if name.startswith(kind.column_prefix)]:
                break
        target = kind(tuple(name.removeprefix(kind.column_prefix) for name in named))
        return cls(
            target,
            columns["split"],
            columns["track"],
            columns["cluster" if "cluster" in columns else "track"],  # format 1 has none
            columns["bar"] - 1,
            target.labels(columns["label"].tolist()),
            np.stack([columns[name] for name in named], 1).astype(float),
            columns.get("answered", np.ones(len(table["data"]), bool)),
        )
