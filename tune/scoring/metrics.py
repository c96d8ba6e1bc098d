"""Every score, listed once.

A measure first tallies each track. It can then be computed for any weights of the tracks, which is
what an interval needs.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from datamodules.targets.scores import class_f1, f1_of_counts, macro_precision, spearman
from datamodules.targets.target import TargetKind
from tune.scoring.predictions import Predictions


@dataclass(frozen=True)
class Measure:
    name: str
    heading: str
    tally: Callable[[Predictions], np.ndarray]
    """A row for each track, in order of their names."""
    weighted: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    """From tallies, the tracks' classes and rows of weights, the score for each row."""
    of_failed_run: float = 0.0
    needs_two_classes: bool = False
    target: TargetKind = "class"
    bounds: tuple[float, float] = (0.0, 1.0)
    is_error: bool = False
    """Then lower is better."""

    def applies_to(self, predictions: Predictions) -> bool:
        suits = predictions.target.kind == self.target
        return suits and (predictions.has_auc or not self.needs_two_classes)

    def tally_of_failure(self, example: Predictions) -> np.ndarray | None:
        """An error has no worst value, so a failed run counts as a guess of the mean."""
        if not self.is_error:
            return None
        guesses = np.tile(example.target.guess(example.label), (len(example.label), 1))
        return self.tally(replace(example, outputs=guesses))

    def of(self, predictions: Predictions) -> float:
        labels = predictions.target.classes_of(predictions.by_track().label)
        return float(self.weighted(self.tally(predictions), labels, np.ones((1, len(labels))))[0])


def _window_guesses(predictions: Predictions) -> np.ndarray:
    tracks, track = np.unique(predictions.track, return_inverse=True)
    guesses = np.zeros((len(tracks), len(predictions.classes) + 1), int)
    np.add.at(guesses, (track, predictions.guesses), 1)
    return guesses


def _track_guesses(predictions: Predictions) -> np.ndarray:
    return _window_guesses(predictions.by_track())


def _second_class_ranks(predictions: Predictions) -> np.ndarray:
    """Higher for a track that is more likely of the second class."""
    positive = predictions.by_track().outputs[:, predictions.positive]
    return np.unique(positive if predictions.positive else -positive, return_inverse=True)[1]


def _weighted_f1(guesses: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    is_label = labels[:, None] == np.arange(guesses.shape[1])
    counts = guesses * is_label, guesses.sum(1, keepdims=True) * is_label, guesses
    return np.nanmean(f1_of_counts(*(weights @ count.astype(float) for count in counts)), 1)


def _weighted_accuracy(guesses: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ guesses[np.arange(len(labels)), labels] / weights.sum(1)


def _weighted_auc(ranks: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(ranks)
    ties = np.flatnonzero(np.diff(ranks[order], prepend=-1))
    is_second, weights = labels[order] == 1, weights[:, order]
    seconds, firsts = (np.add.reduceat(weights * own, ties, 1) for own in (is_second, ~is_second))
    beaten = firsts.cumsum(1) - firsts / 2
    with np.errstate(invalid="ignore"):
        return (seconds * beaten).sum(1) / (seconds.sum(1) * firsts.sum(1))


def _pairs(predictions: Predictions) -> np.ndarray:
    """(tracks, 2, names): the truth, and the outputs."""
    tracks = predictions.by_track()
    return np.stack([tracks.target.truth(tracks.label), tracks.outputs], 1)


def _weighted_spearman(pairs: np.ndarray, _: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return spearman(pairs[:, 0, 0], pairs[:, 1, 0], weights)


def _weighted_error(pairs: np.ndarray, _: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ np.abs(pairs[:, 0, 0] - pairs[:, 1, 0]) / weights.sum(1)


def _weighted_precision(pairs: np.ndarray, _: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return macro_precision(pairs[:, 0], pairs[:, 1], weights)


F1 = Measure("f1", "macro F1 by window", _window_guesses, _weighted_f1)
TRACK_F1 = Measure("track_f1", "macro F1 by track", _track_guesses, _weighted_f1)
AUC = Measure("auc", "AUC by track", _second_class_ranks, _weighted_auc, 0.5, True)
ACCURACY = Measure("accuracy", "accuracy by track", _track_guesses, _weighted_accuracy)
SPEARMAN = Measure(
    "spearman", "rank correlation", _pairs, _weighted_spearman, target="number", bounds=(-1, 1)
)
MAE = Measure(
    "mae",
    "mean absolute error",
    _pairs,
    _weighted_error,
    target="number",
    bounds=(0, np.inf),
    is_error=True,
)
MAP = Measure("map", "mean average precision", _pairs, _weighted_precision, target="tags")
MEASURES = (F1, TRACK_F1, ACCURACY, AUC, SPEARMAN, MAE, MAP)
WORDS = {"f1": "F1", "track_f1": "F1"} | {own.name: own.heading for own in (SPEARMAN, MAE, MAP)}
"""What sentences call the measures."""


@dataclass(frozen=True)
class Metric:
    heading: str
    measure: Measure
    tracks: str
    """A split, or the scheme of the folds whose held-out parts are pooled."""


METRICS = {
    "validation_f1": Metric("validation F1", F1, "validation"),
    "validation_track_f1": Metric("validation F1 by track", TRACK_F1, "validation"),
    "cv_accuracy": Metric("accuracy on folds", ACCURACY, "take"),
    "cv_track_f1": Metric("F1 on folds, by track", TRACK_F1, "take"),
    "test_accuracy": Metric("test accuracy", ACCURACY, "test"),
    "test_f1": Metric("test F1", F1, "test"),
    "test_track_f1": Metric("test F1 by track", TRACK_F1, "test"),
    "cv_f1": Metric("F1 on folds by take", F1, "take"),
    "drummer_f1": Metric("F1 on folds by drummer", F1, "drummer"),
    "generator_f1": Metric("F1 on folds by generator", F1, "generator"),
    "validation_auc": Metric("validation AUC", AUC, "validation"),
    "generator_auc": Metric("AUC on folds by generator", AUC, "generator"),
    "test_auc": Metric("test AUC", AUC, "test"),
    "validation_spearman": Metric("validation Spearman", SPEARMAN, "validation"),
    "validation_mae": Metric("validation MAE", MAE, "validation"),
    "cv_spearman": Metric("Spearman on folds", SPEARMAN, "take"),
    "cv_mae": Metric("MAE on folds", MAE, "take"),
    "test_spearman": Metric("test Spearman", SPEARMAN, "test"),
    "test_mae": Metric("test MAE", MAE, "test"),
    "validation_map": Metric("validation mAP", MAP, "validation"),
    "cv_map": Metric("mAP on folds", MAP, "take"),
    "test_map": Metric("test mAP", MAP, "test"),
}
DECIDING_BY_TRACK = "validation_track_f1"
"""A study has this only if its models' windows differ in length."""
DECIDING = (
    *("cv_f1", "generator_auc", "generator_f1", "drummer_f1"),
    *(DECIDING_BY_TRACK, "validation_f1"),
    *("cv_spearman", "validation_spearman", "cv_map", "validation_map"),
)
"""Models are chosen, and claims judged, by the first of these that a study has."""


def run_scores(predictions: Predictions) -> dict[str, float]:
    """Every measure, and the F1 of each class, for each split that was predicted."""
    scores: dict[str, float] = {}
    for split in np.unique(predictions.split):
        part = predictions.of_split(split)
        scores |= {f"{split}_{m.name}": m.of(part) for m in MEASURES if m.applies_to(part)}
        f1s = class_f1(part.confusion()) if part.target.is_exclusive else np.empty(0)
        for name, f1 in zip(_safe_names(part.classes), f1s, strict=False):
            scores[f"{split}_class_f1/{name}"] = f1
    return {name: float(score) for name, score in scores.items() if not np.isnan(score)}


def _safe_names(classes: Sequence[str]) -> list[str]:
    """MLflow takes few characters in a metric's name. A changed name gets its class's number."""
    safe = [re.sub(r"[^\w -]", "_", name)[:100] for name in classes]
    return [
        new if new == old else f"{new}.{n}"
        for n, (new, old) in enumerate(zip(safe, classes, strict=True))
    ]
