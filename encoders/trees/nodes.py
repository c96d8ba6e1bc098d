"""A track's rhythmic trees, one per bar, as flat arrays of nodes in pre-order."""

from dataclasses import dataclass

import numpy as np

from encoders.notes import Notes

NODE = np.dtype(
    [
        ("rule", np.uint8),
        ("depth", np.uint8),  # a bar is at depth 0
        ("child", np.uint8),  # counted from 1
        ("siblings", np.uint8),  # the node itself included
        ("bar", np.int32),
        ("onset_beats", np.float64),
        ("length_beats", np.float64),
    ],
    align=True,
)


@dataclass(frozen=True)
class Trees:
    """Bars run from the start of the file to the last one that a hit lands in or is played in."""

    nodes: np.ndarray
    leaf_of_hit: np.ndarray
    """For each of the track's notes, the index in `nodes` of the leaf that holds it."""
    bar_cost: np.ndarray

    @property
    def bar_count(self) -> int:
        return len(self.bar_cost)

    @property
    def bar_starts(self) -> np.ndarray:
        """Bar `b` has the nodes `bar_starts[b]:bar_starts[b + 1]`."""
        return np.searchsorted(self.nodes["bar"], np.arange(self.bar_count + 1))

    def quantise(self, notes: Notes) -> Notes:
        """The notes that were parsed, each moved to its leaf."""
        return notes.changed(onset_beats=self.nodes["onset_beats"][self.leaf_of_hit])
