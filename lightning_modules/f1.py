"""The one F1, for training and for scoring. Confusion matrices have the true class in rows."""

import numpy as np


def f1_of_counts(right: np.ndarray, truths: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """NaN for a class that is never the truth, so that one stray guess does not add an F1 of 0."""
    return 2 * right / np.where(truths > 0, truths + guesses, np.nan)


def class_f1(confusion: np.ndarray) -> np.ndarray:
    return f1_of_counts(confusion.diagonal(), confusion.sum(1), confusion.sum(0)[: len(confusion)])


def macro_f1(confusion: np.ndarray) -> float:
    return float(np.nanmean(class_f1(confusion)))
