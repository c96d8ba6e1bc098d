"""Linearised rhythmic trees (Géré, Audebert and Rigaux, ISMIR 2024, sections 3.1 and 3.2.2).

A step is a node, in pre-order under one root per window: its rule one-hot, then a velocity per
drum or key. One struck twice in a leaf keeps its louder hit. Durations are left out.
"""

from dataclasses import replace

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import MAX_VELOCITY, Notes
from encoders.settings import EncoderSettings
from encoders.trees.grammar import ROOT_RULE, load_grammar
from encoders.trees.nodes import Trees
from encoders.trees.parser import parse


class Lrt(Encoder):
    """Positions are indices in the sequence."""

    scale = 1 / MAX_VELOCITY
    seconds_per_step = 8e-7

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.rule_count = load_grammar(settings.grammar).rule_count
        self.spec = Spec(width=self.rule_count + len(self.columns))

    def encode(self, notes: Notes) -> Encoded:
        trees = parse(notes, self.settings.timing_weight, self.settings.grammar)
        values = np.zeros((len(trees.nodes), self.spec.width), np.uint8)
        values[np.arange(len(values)), trees.nodes["rule"]] = MAX_VELOCITY
        columns = self.rule_count + self.columns.of_pitch[notes.sound].astype(int)
        np.maximum.at(values, (trees.leaf_of_hit, columns), notes.velocity)
        bar = _window_bars(notes, trees)
        return Encoded.from_bars(notes, values, bar, self._positions(trees))

    def _positions(self, trees: Trees) -> np.ndarray | None:
        return None

    def window_lengths(self, steps: np.ndarray) -> np.ndarray:
        return steps + 1  # the root

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        nodes = replace(selection, index=np.maximum(selection.index - 1, 0))
        values, _ = super().gather(replace(encoded, positions=None), nodes)
        values[selection.index == 0] = np.arange(self.spec.width) == ROOT_RULE
        return values, selection.index


class LrtWithPaths(Lrt):
    """Positions are tree paths: a 1-based child index per level, then a sibling count per level."""

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.levels = 1 + load_grammar(settings.grammar).levels
        self.spec = replace(self.spec, position="path", path_width=2 * self.levels)

    def _positions(self, trees: Trees) -> np.ndarray:
        """Paths in the whole track. The bar's level holds its number, which `gather` rebases."""
        nodes = trees.nodes
        depth, child, siblings = (nodes[name].copy() for name in ("depth", "child", "siblings"))
        paths = np.zeros((len(nodes), 2, self.levels), np.uint16)
        paths[:, :, 0] = 1
        paths[:, 0, 1] = nodes["bar"]
        order = np.arange(len(nodes))
        for level in range(2, self.levels):
            # In pre-order, a node's ancestor at some depth is the latest node at that depth.
            ancestor = np.maximum.accumulate(order * (depth == level - 1))
            below = depth >= level - 1
            paths[:, 0, level] = child[ancestor] * below
            paths[:, 1, level] = siblings[ancestor] * below
        return paths.reshape(len(nodes), -1)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        values, _ = super().gather(encoded, selection)
        assert encoded.positions is not None
        rows = selection.window_start + np.maximum(selection.index - 1, 0)
        paths = encoded.positions.take(rows, axis=0).astype(np.float32)
        bar = encoded.positions[:, 1]
        first_bar = bar[selection.window_start]
        paths[:, 1] += 1.0 - first_bar
        paths[:, self.levels + 1] = bar[selection.window_end - 1] - first_bar + 1
        paths[selection.index == 0] = np.arange(2 * self.levels) % self.levels == 0
        return values, paths


def _window_bars(notes: Notes, trees: Trees) -> np.ndarray:
    """The bar that each node is windowed with.

    That is its own bar, unless snapping moved a hit into a bar that the notes count as silent and
    that a window might therefore leave out. Such a bar goes with the bar that the hit came from.
    """
    window_bar = np.arange(trees.bar_count)
    hit_bar = trees.nodes["bar"][trees.leaf_of_hit]
    strays = np.bincount(notes.bar, minlength=trees.bar_count)[hit_bar] == 0
    window_bar[hit_bar[strays]] = notes.bar[strays]
    return window_bar[trees.nodes["bar"]]
