"""Kernel ridge: a row is judged by the training rows near it, in the values that tell most."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from datamodules.targets.target import Target
from encoders.profiles.rows import Row
from lightning_modules.models.ranks import quantiles, ranked, value_table
from lightning_modules.models.ridge import fit_ridge

DECAY = 0.7  # of the likeness, over the usual distance between two rows
EMPHASIS = 0.7  # 0 would weigh all values alike
LEAST_RELEVANCE, LEAST_VARIANCE = 0.02, 0.05


@dataclass(frozen=True)
class Kernel:
    quantiles: np.ndarray
    scale: np.ndarray
    points: np.ndarray
    """The training rows, ranked and scaled."""
    dual: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(
        cls, target: Target, rows: Sequence[Row], labels: np.ndarray, clusters: np.ndarray
    ) -> Self:
        values = value_table(rows)
        table = quantiles(values)
        ranks = ranked(values, table).astype(float)
        deviation = ranks.std(0)
        scale = np.divide(1, deviation, np.zeros_like(deviation), where=deviation > 1e-6)
        if target.is_exclusive:
            relevance = _parting(ranks * scale, labels)
        else:
            relevance = _correlating(ranks * scale, target.standard(labels))
        scale *= (relevance + LEAST_RELEVANCE * relevance.mean()) ** (EMPHASIS / 2)
        scale /= np.sqrt(2 * (ranks * scale).var(0).sum()) or 1
        points = (ranks * scale).astype(np.float32)
        del values, ranks
        return cls(
            table, scale, points, *fit_ridge(target, _likeness(points, points), labels, clusters)
        )

    def logits(self, rows: Sequence[Row]) -> np.ndarray:
        return _likeness(self.vectors(rows), self.points) @ self.dual + self.bias

    def vectors(self, rows: Sequence[Row]) -> np.ndarray:
        return (ranked(value_table(rows), self.quantiles) * self.scale).astype(np.float32)


def _likeness(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    some, others = some.astype(float), others.astype(float)
    squares = -2 * some @ others.T  # and then in place, as it is the largest array of a fit
    squares += (others**2).sum(1)
    squares += (some**2).sum(1)[:, None]
    distances = np.sqrt(squares.clip(0, out=squares), out=squares)
    distances *= -DECAY
    return np.exp(distances, out=distances)


def _correlating(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How much of the number, or of each tag, each column explains."""
    centred = (truth - truth.mean(0)) / truth.std(0).clip(1e-9)
    explained = (centred.T @ values / len(values)) ** 2
    odds = explained / (1 + LEAST_VARIANCE - explained)
    return (odds / odds.mean(1, keepdims=True).clip(1e-12)).sum(0)


def _parting(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How well each column parts two classes. Every pair counts, so easy ones don't decide it."""
    counts = np.bincount(labels)
    means = np.eye(len(counts))[labels].T @ values / counts[:, None]
    within = (values - means[labels]).var(0) + LEAST_VARIANCE
    relevance = np.zeros(values.shape[1])
    for label in range(1, len(counts)):
        apart = (means[:label] - means[label]) ** 2 / within
        certainty = (1 / counts[:label] + 1 / counts[label]) ** -0.5
        relevance += certainty / apart.mean(1).clip(1e-12) @ apart
    return relevance
