"""Linearised rhythmic trees (Géré, Audebert and Rigaux, ISMIR 2024, sections 3.1 and 3.2.2).

A step is a node, in pre-order under one root per window: its rule one-hot, then a velocity per
drum or key. One struck twice in a leaf keeps its louder hit. Durations are left out.

`node_playing` and `node_places` add what the paper's nodes lack.
"""

from dataclasses import replace

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import MAX_VELOCITY, Notes
from encoders.representations import loudness
from encoders.settings import EncoderSettings
from encoders.trees.grammar import ROOT_RULE, load_grammar
from encoders.trees.nodes import Trees
from encoders.trees.parser import parse

FURTHEST_OFFSET_BEATS = 1 / 8
LONGEST_DURATION_BEATS = 4
PLAYING_WIDTH = 3  # how early, how late, how long

_TICKS_PER_BEAT, _TICKS = 96, 4 * 96
_CYCLES_PER_BEAT = (1 / 4, 1 / 2, 1, 2, 3, 4, 5, 6)
_ANGLES = 2 * np.pi * np.outer(np.arange(_TICKS) / _TICKS_PER_BEAT, _CYCLES_PER_BEAT)
_PLACES = np.hstack([np.sin(_ANGLES), np.cos(_ANGLES)]).astype(np.float32)


class Lrt(Encoder):
    """Positions are indices in the sequence."""

    scale = 1 / MAX_VELOCITY
    is_sparse = True
    seconds_per_step = 8e-7

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.rule_count = load_grammar(settings.grammar).rule_count
        self.velocities = slice(self.rule_count, self.rule_count + len(self.columns))
        playing = len(self.columns) + PLAYING_WIDTH if settings.node_playing else 0
        self.spec = Spec(width=self.velocities.stop + playing)

    def encode(self, notes: Notes) -> Encoded:
        trees = parse(notes, self.settings.timing_weight, self.settings.grammar)
        values = np.zeros((len(trees.nodes), self.spec.width), np.uint8)
        values[np.arange(len(values)), trees.nodes["rule"]] = MAX_VELOCITY
        columns = self.rule_count + self.columns.of_pitch[notes.sound].astype(int)
        np.maximum.at(values, (trees.leaf_of_hit, columns), notes.velocity)
        if self.settings.node_playing:
            values[trees.leaf_of_hit, columns + len(self.columns)] = MAX_VELOCITY
            values[:, -PLAYING_WIDTH:] = np.rint(MAX_VELOCITY * _playing(notes, trees))
        bar = _window_bars(notes, trees)
        return Encoded.from_bars(notes, values, bar, self._positions(notes, trees))

    def _positions(self, notes: Notes, trees: Trees) -> np.ndarray | None:
        return None

    def window_lengths(self, steps: np.ndarray) -> np.ndarray:
        return steps + 1  # the root

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        nodes = replace(selection, index=np.maximum(selection.index - 1, 0))
        values, _ = super().gather(replace(encoded, positions=None), nodes)
        values[selection.index == 0] = np.arange(self.spec.width) == ROOT_RULE
        if self.settings.node_playing:
            velocities = values[:, self.velocities]
            loudness.level(velocities, velocities > 0, selection)
        return values, selection.index


class LrtWithPaths(Lrt):
    """Positions are tree paths: a 1-based child index per level, then a sibling count per level."""

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.levels = 1 + load_grammar(settings.grammar).levels
        places = _PLACES.shape[1] if settings.node_places else 0
        width = 2 * self.levels + places
        self.spec = replace(self.spec, position="path", path_width=width, place_width=places)

    def _positions(self, notes: Notes, trees: Trees) -> np.ndarray:
        paths = self._paths(trees)
        if not self.settings.node_places:
            return paths
        onset, bar = trees.nodes["onset_beats"], trees.nodes["bar"]
        ticks = np.rint((onset - notes.bar_lines_beats[bar]) * _TICKS_PER_BEAT) % _TICKS
        return np.column_stack([paths, ticks.astype(np.uint16)])

    def _paths(self, trees: Trees) -> np.ndarray:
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
        stored = encoded.positions.take(rows, axis=0)
        paths = stored[:, : 2 * self.levels].astype(np.float32)
        bar = encoded.positions[:, 1]
        first_bar = bar[selection.window_start]
        paths[:, 1] += 1.0 - first_bar
        paths[:, self.levels + 1] = bar[selection.window_end - 1] - first_bar + 1
        paths[selection.index == 0] = np.arange(2 * self.levels) % self.levels == 0
        if self.settings.node_places:
            paths = np.hstack([paths, _PLACES.take(stored[:, -1], axis=0)])
        return values, paths


def _playing(notes: Notes, trees: Trees) -> np.ndarray:
    """For each node, how early, how late and how long its notes are on average, from 0 to 1."""
    leaf, count = trees.leaf_of_hit, len(trees.nodes)
    late = (notes.onset_beats - trees.nodes["onset_beats"][leaf]) / FURTHEST_OFFSET_BEATS
    long = np.sqrt(notes.duration_beats / LONGEST_DURATION_BEATS) * ~notes.is_drum
    sums = [np.bincount(leaf, own.clip(0, 1), count) for own in (-late, late, long)]
    return np.column_stack(sums) / np.bincount(leaf, minlength=count).clip(1)[:, None]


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
