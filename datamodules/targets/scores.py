"""The one F1, rank correlation and average precision, for training and for scoring.

Confusion matrices have the true class in rows. `weights` have a row for each score that is wanted.
"""

import numpy as np


def f1_of_counts(right: np.ndarray, truths: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """NaN for a class that is never the truth, so that one stray guess does not add an F1 of 0."""
    return 2 * right / np.where(truths > 0, truths + guesses, np.nan)


def class_f1(confusion: np.ndarray) -> np.ndarray:
    return f1_of_counts(confusion.diagonal(), confusion.sum(1), confusion.sum(0)[: len(confusion)])


def macro_f1(confusion: np.ndarray) -> float:
    return float(np.nanmean(class_f1(confusion)))


def spearman(truth: np.ndarray, outputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """0 where either does not vary."""
    one, other = (_centred_ranks(own, weights) for own in (truth, outputs))
    spread = np.sqrt((weights * one**2).sum(1) * (weights * other**2).sum(1))
    return (weights * one * other).sum(1) / spread.clip(1e-9)


def average_precision(has_tag: np.ndarray, outputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """NaN where no track has the tag."""
    level = _levels(-outputs)
    found, named = (_level_sums(level, weights * own) for own in (has_tag, 1))
    precision = found.cumsum(1) / named.cumsum(1).clip(1e-12)
    total = found.sum(1)
    return (found * precision).sum(1) / np.where(total > 0, total, np.nan)


def macro_precision(truth: np.ndarray, outputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean average precision of the tags that occur. 0 where none does."""
    columns = zip(truth.T, outputs.T, strict=True)
    by_tag = np.array([average_precision(*own, weights) for own in columns])
    return np.nansum(by_tag, 0) / (~np.isnan(by_tag)).sum(0).clip(1)


def _levels(values: np.ndarray) -> np.ndarray:
    """Equal values stay equal, whatever rounding a mean over windows has added."""
    return np.unique(values.astype(np.float32), return_inverse=True)[1]


def _level_sums(level: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(level)
    return np.add.reduceat(weights[:, order], np.flatnonzero(np.diff(level[order], prepend=-1)), 1)


def _centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    level = _levels(values)
    sums = _level_sums(level, weights)
    return (sums.cumsum(1) - sums / 2 - sums.sum(1, keepdims=True) / 2)[:, level]
