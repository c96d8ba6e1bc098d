"""A linear model of counts. Each kind of pattern weighs as much as it agrees with the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from datamodules.targets.target import Target
from encoders.profiles.rows import KIND_COLUMNS, Row, folded
from lightning_modules.models.ranks import FOLDED_COLUMNS, quantiles, ranked, value_table
from lightning_modules.models.ridge import fit_ridge

EMPHASIS = 1.5  # 0 would weigh all kinds alike
MOST_WEIGHTS = 8_000_000  # past this, the rarest patterns are left out
DENSE_SHARE = 0.04  # columns that more rows have are quicker to multiply as a dense matrix


@dataclass(frozen=True)
class Linear:
    quantiles: np.ndarray
    """Empty for counts. Values count by their ranks, as one kind."""
    columns: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(
        cls, target: Target, rows: Sequence[Row], labels: np.ndarray, clusters: np.ndarray
    ) -> Self:
        table = np.empty((0, 0)) if rows[0].kinds else quantiles(value_table(rows))
        matrix = _matrix(rows, table)
        occurrences = np.bincount(matrix.indices)
        commonest = np.argsort(-occurrences, kind="stable")[: MOST_WEIGHTS // len(target.names)]
        columns = np.sort(commonest[occurrences[commonest] > 1])
        features = _unit_kinds(matrix, columns).tocsc()
        agreement = _agreement(target.standard(labels), clusters)
        kernel, scale = np.zeros_like(agreement), np.zeros(len(columns))
        starts = np.flatnonzero(np.diff(columns // KIND_COLUMNS, prepend=-1))
        for start, end in zip(starts, [*starts[1:], len(columns)], strict=False):
            own = _products(features[:, start:end])
            scale[start:end] = weight = _weight(own, agreement)
            kernel += weight * own
        usual = kernel.trace() / len(labels) or 1
        dual, bias = fit_ridge(target, kernel / usual, labels, clusters)
        weights = (features.T @ dual * scale[:, None] / usual).astype(np.float32)
        return cls(table, columns.astype(np.int32), weights, bias)

    def logits(self, rows: Sequence[Row]) -> np.ndarray:
        features = _unit_kinds(_matrix(rows, self.quantiles), self.columns)
        return features.astype(float) @ self.weights + self.bias

    def vectors(self, rows: Sequence[Row]) -> np.ndarray:
        features = _unit_kinds(_matrix(rows, self.quantiles), self.columns)
        weighted = features.multiply(np.linalg.norm(self.weights, axis=1) ** 0.5).tocsr()
        parts = pairwise(weighted.indptr)
        columns = self.columns[weighted.indices]
        return np.array(
            [folded(columns[a:b], weighted.data[a:b], FOLDED_COLUMNS) for a, b in parts]
        )


def _matrix(rows: Sequence[Row], table: np.ndarray) -> sparse.csr_array:
    if not rows[0].kinds:
        return sparse.csr_array(ranked(value_table(rows), table))
    values = np.log1p(np.concatenate([row.values for row in rows]))
    columns = np.concatenate([row.columns for row in rows if row.columns is not None])
    starts = np.cumsum([0] + [len(row.values) for row in rows], dtype=np.int32)
    return sparse.csr_array((values, columns, starts), (len(rows), rows[0].kinds * KIND_COLUMNS))


def _unit_kinds(matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """These columns, with each row's part of each kind scaled to length 1."""
    matrix = matrix[:, columns]
    kind = (columns // KIND_COLUMNS).astype(np.int16)[matrix.indices]
    is_first = np.diff(kind, prepend=np.int16(-1)) != 0
    is_first[matrix.indptr[matrix.indptr < len(kind)]] = True
    firsts = np.flatnonzero(is_first)
    lengths = np.sqrt(np.add.reduceat(matrix.data**2, firsts))
    matrix.data /= lengths.repeat(np.diff(firsts, append=len(kind)))
    return matrix


def _products(features: sparse.csc_array) -> np.ndarray:
    is_common = np.diff(features.indptr) > DENSE_SHARE * features.shape[0]
    common, rare = features[:, is_common].toarray(), features[:, ~is_common]
    return common @ common.T + (rare @ rare.T).T.toarray()


def _agreement(truth: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Positive for like labels. Related rows are alike anyway, and count for nothing."""
    targets = truth - truth.mean(0)
    agreement = targets @ targets.T * (clusters != clusters[:, None])
    means = agreement.mean(0)
    return (agreement - means - means[:, None] + means.mean()).astype(np.float32)


def _weight(products: np.ndarray, agreement: np.ndarray) -> float:
    """From the correlation of the centred products with `agreement`, per unit of variance."""
    count, means = len(products), products.mean(0, dtype=float)
    diagonal = products.diagonal() - 2 * means + means.mean()
    if diagonal.mean() < 1e-4:
        return 0.0
    shifted = products - np.float32(means.mean())
    squares = np.vdot(shifted, shifted) - 2 * count * means.var() * count - diagonal @ diagonal
    alignment = np.vdot(shifted, agreement) / np.sqrt(max(squares, 1e-6)) / count
    return float(max(alignment, 1e-4) ** EMPHASIS / diagonal.mean())
