"""Boosted trees. Each leaf holds a logit for every class, so many classes need no more trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from datamodules.targets.target import Target
from encoders.profiles.rows import Row
from lightning_modules.models.ranks import quantiles, ranked, value_table

ROUNDS = 180
RATE = 0.1
LEAVES = 12
FEATURE_SHARE = 0.1
CLASS_BALANCE = 0.5
LEAF_PENALTY = 1.0
_NODES = 2 * LEAVES - 1


@dataclass(frozen=True)
class Trees:
    """Each array but the first is by tree and node."""

    quantiles: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    """Where a row goes if it is at most the threshold, and if it is above. A leaf names itself."""
    leaves: np.ndarray

    @classmethod
    def fit(
        cls, target: Target, rows: Sequence[Row], labels: np.ndarray, clusters: np.ndarray
    ) -> Self:
        from sklearn.tree import ExtraTreeRegressor  # slow to import

        values = value_table(rows)
        table, classes = quantiles(values), target.classes_of(labels)
        ranks = np.asfortranarray(ranked(values, table))
        weights = np.bincount(classes)[classes] ** -CLASS_BALANCE
        weights /= weights.mean()
        truth = target.standard(labels)
        start = target.link(truth.mean(0), 0.5 / len(labels)) * (not target.is_exclusive)
        logits = np.tile(start, (len(labels), 1))
        shape = (ROUNDS, _NODES)
        column, threshold = np.zeros(shape, np.int32), np.zeros(shape)
        children = np.zeros((*shape, 2), np.int32)
        leaves = np.zeros((*shape, len(start)), np.float32)
        for n in range(ROUNDS):
            chances = target.expected(logits)
            grown = ExtraTreeRegressor(
                max_leaf_nodes=LEAVES, max_features=FEATURE_SHARE, random_state=n
            ).fit(ranks, truth - chances, weights, check_input=False)
            leaf, tree = grown.apply(ranks, check_input=False), grown.tree_
            in_leaf = (leaf == np.arange(_NODES)[:, None]) * weights
            curvature = in_leaf @ target.curvature(chances) + LEAF_PENALTY
            leaves[n] = RATE * in_leaf @ (truth - chances) / curvature
            logits += leaves[n, leaf]
            nodes, below = (
                np.arange(tree.node_count),
                np.c_[tree.children_left, tree.children_right],
            )
            column[n, nodes], threshold[n, nodes] = tree.feature.clip(0), tree.threshold
            children[n, nodes] = np.where(below < 0, nodes[:, None], below)
        leaves[0] += start
        return cls(table, column, threshold, children, leaves)

    def logits(self, rows: Sequence[Row]) -> np.ndarray:
        ranks, trees = ranked(value_table(rows), self.quantiles), np.arange(len(self.leaves))
        node = np.zeros((len(rows), len(trees)), int)
        for _ in range(self.column.shape[1] // 2):
            above = (
                np.take_along_axis(ranks, self.column[trees, node], 1) > self.threshold[trees, node]
            )
            node = self.children[trees, node, above.astype(int)]
        return sum((self.leaves[n, node[:, n]] for n in trees), np.zeros((len(rows), 1)))

    def vectors(self, rows: Sequence[Row]) -> np.ndarray:
        is_split = self.children[..., 0] != self.children[..., 1]
        uses = np.bincount(self.column[is_split], minlength=len(self.quantiles))
        return ranked(value_table(rows), self.quantiles) * np.sqrt(uses)
