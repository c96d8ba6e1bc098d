"""Scores of per-window predictions. Confusion matrices have the true class in rows."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

PREDICTIONS_FILE = "predictions.json"
CONVERGED_EPOCHS = 2
CONVERGED_GAIN = 0.01


@dataclass(frozen=True)
class Predictions:
    """One element, or row, per window."""

    classes: tuple[str, ...]
    split: np.ndarray
    track: np.ndarray
    first_bar: np.ndarray
    label: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(parts[0].classes, *map(np.concatenate, columns))

    def of_split(self, split: str) -> Self:
        return self.where(self.split == split)

    def by_track(self) -> Self:
        """One row per track, with the mean of its windows' probabilities."""
        _, first, track = np.unique(self.track, return_index=True, return_inverse=True)
        sums = np.zeros((len(first), len(self.classes)))
        np.add.at(sums, track, self.probabilities)
        return replace(self.where(first), probabilities=sums / np.bincount(track)[:, None])

    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.split, self.track, self.first_bar, self.label, self.probabilities

    def where(self, rows: np.ndarray) -> Self:
        return type(self)(self.classes, *(column[rows] for column in self._columns()))

    @property
    def positive(self) -> int:
        """Of two classes, the one that a high score means."""
        return self.classes.index("ai") if "ai" in self.classes else 1

    @property
    def has_auc(self) -> bool:
        return len(self.classes) == len(set(self.label)) == 2

    def confusion(self) -> np.ndarray:
        count = len(self.classes)
        cells = self.label * count + self.probabilities.argmax(1)
        return np.bincount(cells, minlength=count * count).reshape(count, count)

    def to_json(self) -> str:
        """In MLflow's table layout, with bars counted from 1."""
        rows = zip(*self._columns(), strict=True)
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
        index = {name: number for number, name in enumerate(classes)}
        labels = np.array([index[name] for name in label])
        return cls(classes, split, track, bar - 1, labels, np.stack(columns, 1))


def f1_of_counts(right: np.ndarray, truths: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """NaN for a class that is never the truth, so that one stray guess does not add an F1 of 0."""
    return 2 * right / np.where(truths > 0, truths + guesses, np.nan)


def class_f1(confusion: np.ndarray) -> np.ndarray:
    return f1_of_counts(confusion.diagonal(), confusion.sum(1), confusion.sum(0))


def macro_f1(confusion: np.ndarray) -> float:
    return float(np.nanmean(class_f1(confusion)))


def weighted_auc(predictions: Predictions, weights: np.ndarray) -> np.ndarray:
    """The area under the ROC curve for each row of `weights`, which has a column per prediction."""
    score = predictions.probabilities[:, predictions.positive]
    order = np.argsort(score)
    ties = np.flatnonzero(np.diff(score[order], prepend=-1))
    is_positive, weights = predictions.label[order] == predictions.positive, weights[:, order]
    positives, negatives = (
        np.add.reduceat(weights * own, ties, 1) for own in (is_positive, ~is_positive)
    )
    beaten = negatives.cumsum(1) - negatives / 2
    with np.errstate(invalid="ignore"):
        return (positives * beaten).sum(1) / (positives.sum(1) * negatives.sum(1))


def auc(predictions: Predictions) -> float:
    return float(weighted_auc(predictions, np.ones((1, len(predictions.label))))[0])


def run_scores(predictions: Predictions) -> dict[str, float]:
    """Macro F1 by window and by track, and F1 per class, for each split that was predicted."""
    scores = {}
    for split in np.unique(predictions.split):
        part = predictions.of_split(split)
        scores[f"{split}_f1"] = macro_f1(part.confusion())
        scores[f"{split}_track_f1"] = macro_f1(part.by_track().confusion())
        if part.has_auc:
            scores[f"{split}_auc"] = auc(part.by_track())
        for name, score in zip(
            _metric_names(part.classes), class_f1(part.confusion()), strict=True
        ):
            scores[f"{split}_class_f1/{name}"] = score
    return {name: float(score) for name, score in scores.items() if not np.isnan(score)}


def _metric_names(classes: Sequence[str]) -> list[str]:
    """MLflow takes few characters in a metric's name. A changed name gets its class's number."""
    safe = [re.sub(r"[^\w -]", "_", name)[:100] for name in classes]
    return [
        new if new == old else f"{new}.{n}"
        for n, (new, old) in enumerate(zip(safe, classes, strict=True))
    ]


def has_converged(curve: np.ndarray, epochs: float) -> bool:
    """Whether a run was long enough to tell, and its last third no longer raised its best F1.

    `curve` has a row of step and F1 per validation. A decaying rate flattens the end of any curve,
    so a flat end alone proves nothing.
    """
    steps, scores = curve.T
    if epochs < CONVERGED_EPOCHS or len(curve) < 2:
        return False
    two_thirds = np.abs(steps[:-1] - steps[-1] * 2 / 3).argmin()
    return bool(scores.max() - scores[: two_thirds + 1].max() < CONVERGED_GAIN)
