"""A linear model of counts. Each kind of pattern weighs as much as it agrees with the labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from datamodules.targets.target import Target
from encoders.profiles.rows import KIND_COLUMNS, Row, folded
from lightning_modules.models.ranks import FOLDED_COLUMNS, quantiles, ranked, value_table
from lightning_modules.models.ridge import centre, fit_ridge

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
        kinds = _Kinds(rows, table)
        occurrences = np.concatenate([kinds.occurrences(kind) for kind in range(kinds.count)])
        columns = np.flatnonzero(occurrences > 1)
        commonest = np.argsort(-occurrences[columns], kind="stable")
        columns = np.sort(columns[commonest[: MOST_WEIGHTS // len(target.names)]])

        agreement = _agreement(target.standard(labels), clusters)
        kernel, scales = np.zeros_like(agreement), []
        for features in kinds.each(columns):
            own = _products(features.tocsc())
            scales.append(_weight(own, agreement))
            own *= scales[-1]
            kernel += own
        usual = kernel.trace() / len(labels) or 1
        kernel /= usual
        del agreement
        dual, bias = fit_ridge(target, kernel, labels, clusters)
        weights = [np.empty((0, dual.shape[1]), np.float32)]
        for features, scale in zip(kinds.each(columns), scales, strict=True):
            weights.append((features.T @ dual * scale / usual).astype(np.float32))
        return cls(table, columns.astype(np.int32), np.concatenate(weights), bias)

    def logits(self, rows: Sequence[Row]) -> np.ndarray:
        return _unit_kinds(_matrix(rows, self.quantiles), self.columns) @ self.weights + self.bias

    def vectors(self, rows: Sequence[Row]) -> np.ndarray:
        features = _unit_kinds(_matrix(rows, self.quantiles), self.columns)
        weighted = features.multiply(np.linalg.norm(self.weights, axis=1) ** 0.5).tocsr()
        parts = pairwise(weighted.indptr)
        columns, values = self.columns[weighted.indices], weighted.data
        return np.array([folded(columns[a:b], values[a:b], FOLDED_COLUMNS) for a, b in parts])


class _Kinds:
    """Rows as a matrix for each kind of pattern. Only one is in memory at a time."""

    def __init__(self, rows: Sequence[Row], table: np.ndarray) -> None:
        self.rows = rows
        self.count = rows[0].kinds or 1
        self._ranks = None if rows[0].kinds else _matrix(rows, table)
        edges = np.arange(self.count + 1, dtype=np.int32) * KIND_COLUMNS
        self._starts = np.array(
            [r.columns.searchsorted(edges) for r in rows if r.columns is not None]
        )

    def occurrences(self, kind: int) -> np.ndarray:
        return np.bincount(self._matrix(kind).indices, minlength=KIND_COLUMNS).astype(np.int32)

    def each(self, columns: np.ndarray) -> Iterator[sparse.csr_array]:
        """Of the kinds that have any of these columns."""
        edges = columns.searchsorted(np.arange(self.count + 1) * KIND_COLUMNS)
        for kind, (first, end) in enumerate(pairwise(edges)):
            if end > first:
                yield _unit_kinds(self._matrix(kind), columns[first:end] % KIND_COLUMNS)

    def _matrix(self, kind: int) -> sparse.csr_array:
        if self._ranks is not None:
            return self._ranks
        spans = zip(self.rows, self._starts[:, kind : kind + 2].tolist(), strict=True)
        values, columns = zip(
            *((r.values[a:b], r.columns[a:b]) for r, (a, b) in spans if r.columns is not None),
            strict=True,
        )
        return _counts(values, np.concatenate(columns) % KIND_COLUMNS, KIND_COLUMNS)


def _matrix(rows: Sequence[Row], table: np.ndarray) -> sparse.csr_array:
    if not rows[0].kinds:
        return sparse.csr_array(ranked(value_table(rows), table))
    columns = np.concatenate([row.columns for row in rows if row.columns is not None])
    return _counts([row.values for row in rows], columns, rows[0].kinds * KIND_COLUMNS)


def _counts(values: Sequence[np.ndarray], columns: np.ndarray, width: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    return sparse.csr_array(
        (np.log1p(np.concatenate(values)), columns, starts), (len(values), width)
    )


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
    products = common @ common.T
    products += (rare @ rare.T).T.toarray()
    return products


def _agreement(truth: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Positive for like labels. Related rows are alike anyway, and count for nothing."""
    targets = (truth - truth.mean(0)).astype(np.float32)
    agreement = targets @ targets.T
    agreement *= clusters != clusters[:, None]
    centre(agreement)
    return agreement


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
