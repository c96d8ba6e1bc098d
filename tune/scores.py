"""Scores of per-window predictions. Confusion matrices have the true class in rows."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

PREDICTIONS_FILE = "predictions.json"


@dataclass(frozen=True)
class Predictions:
    """One element, or row, per window."""

    classes: tuple[str, ...]
    split: np.ndarray
    track: np.ndarray
    first_bar: np.ndarray
    label: np.ndarray
    probabilities: np.ndarray

    def of_split(self, split: str) -> Self:
        arrays = [value[self.split == split] for value in list(vars(self).values())[1:]]
        return type(self)(self.classes, *arrays)

    def by_track(self) -> Self:
        """One row per track, with the mean of its windows' probabilities."""
        _, first, track = np.unique(self.track, return_index=True, return_inverse=True)
        sums = np.zeros((len(first), len(self.classes)))
        np.add.at(sums, track, self.probabilities)
        columns = (self.split, self.track, self.first_bar, self.label)
        means = sums / np.bincount(track)[:, None]
        return type(self)(self.classes, *(column[first] for column in columns), means)  # type: ignore[call-arg]

    def confusion(self) -> np.ndarray:
        count = len(self.classes)
        cells = self.label * count + self.probabilities.argmax(1)
        return np.bincount(cells, minlength=count * count).reshape(count, count)

    def to_json(self) -> str:
        """In MLflow's table layout, with bars counted from 1."""
        rows = zip(
            self.split, self.track, self.first_bar, self.label, self.probabilities, strict=True
        )
        data = [
            [split, track, int(bar) + 1, self.classes[label], *probabilities.tolist()]
            for split, track, bar, label, probabilities in rows
        ]
        columns = ["split", "track", "bar", "label", *(f"p_{name}" for name in self.classes)]
        return json.dumps({"columns": columns, "data": data})

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Self:
        classes = tuple(column.removeprefix("p_") for column in table["columns"][4:])
        split, track, bar, label, *columns = map(np.array, zip(*table["data"], strict=True))
        labels = np.array([classes.index(name) for name in label])
        return cls(classes, split, track, bar - 1, labels, np.stack(columns, 1))


def class_f1(confusion: np.ndarray) -> np.ndarray:
    """Over the last two axes. NaN for a class that is neither present nor predicted."""
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    with np.errstate(invalid="ignore"):
        return 2 * right / (confusion.sum(-1) + confusion.sum(-2))


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    return np.nanmean(class_f1(confusion), -1)


def run_scores(predictions: Predictions) -> dict[str, float]:
    """Macro F1 by window and by track, and F1 per class, for each split that was predicted."""
    scores = {}
    for split in np.unique(predictions.split):
        part = predictions.of_split(split)
        scores[f"{split}_f1"] = macro_f1(part.confusion())
        scores[f"{split}_track_f1"] = macro_f1(part.by_track().confusion())
        for name, score in zip(part.classes, class_f1(part.confusion()), strict=True):
            scores[f"{split}_class_f1/{name}"] = score
    return {name: float(score) for name, score in scores.items() if not np.isnan(score)}
