"""What every representation has in common.

An encoder turns a whole track into a sequence of steps, once. A window is a range of those steps,
so nothing is stored per window: `gather` reads a batch of windows from the tracks' arrays and adds
what depends on where a window starts.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from encoders.notes import Notes
from encoders.pitches import EXACT
from encoders.settings import EncoderSettings


@dataclass(frozen=True)
class Spec:
    """What an encoder gives a network: `width` numbers per step, or one of `vocabulary` tokens."""

    width: int = 0
    vocabulary: int = 0
    position: Literal["index", "seconds", "path"] = "index"
    path_width: int = 0
    place_width: int = 0
    """How many of those numbers, at the end, give the node's place in its bar."""


@dataclass(frozen=True)
class Encoded:
    """The steps of one track. Bar `b` is `bar_starts[b]:bar_starts[b+1]`."""

    values: np.ndarray
    bar_starts: np.ndarray
    positions: np.ndarray | None = None
    """Per step: its time in seconds, or its path. None where the position is the index."""

    @classmethod
    def from_bars(
        cls, notes: Notes, values: np.ndarray, bar: np.ndarray, positions: np.ndarray | None = None
    ) -> Encoded:
        """Group steps by their bar. Steps past the notes' last bar stay with that bar."""
        bar_starts = np.append(np.searchsorted(bar, np.arange(notes.bar_count)), len(values))
        return cls(values, bar_starts, positions)


@dataclass(frozen=True)
class Selection:
    """The steps that a batch asks for. Every array has one element per step."""

    index: np.ndarray
    """The step's place in its window, from 0."""
    real: np.ndarray
    """False on padding, which repeats a window's last step."""
    window: np.ndarray
    """The number of the step's window in the batch."""
    window_start: np.ndarray
    """Where the step's window starts and ends in `Encoded.values`."""
    window_end: np.ndarray
    window_seconds: np.ndarray
    """When the window's first bar starts in its track."""


class Encoder(ABC):
    """Subclass this, give it a `spec`, and write `encode`."""

    spec: Spec
    scale = 1.0
    """What `gather` multiplies values by, so that they can be stored as bytes."""
    seconds_per_step = 2e-7
    """About how long `encode` takes, for a study's estimate."""
    is_sparse = False
    """Whether most of its values are zero. Its `gather` may then only `take` rows of them."""
    steps_are_notes = False
    """If not, a window of notes is widened to whole bars."""

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings
        self.columns = EXACT[settings.instrument]
        self.learnt: dict[str, np.ndarray] = {}

    @property
    def learns(self) -> bool:
        """Whether each network gets an encoder of its own, from `learn` and `use`."""
        return False

    def learn(self, tracks: Sequence[Notes]) -> dict[str, np.ndarray]:
        """From a network's training tracks. It is saved with that network."""
        return {}

    def use(self, learnt: dict[str, np.ndarray]) -> None:
        self.learnt = learnt

    @abstractmethod
    def encode(self, notes: Notes) -> Encoded:
        """Encode a whole track. Each bar that has a note must get at least one step."""

    def window_lengths(self, steps: np.ndarray) -> np.ndarray:
        """How many steps `gather` gives for windows that have this many stored."""
        return steps

    def lengths(self, encoded: Encoded, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The same from the windows' ranges, for an encoder that must see what it stored."""
        return self.window_lengths(end - start)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        """The values and positions of the selected steps."""
        rows = selection.window_start + selection.index
        values = encoded.values.take(rows, axis=0)
        if not self.spec.vocabulary:
            values = np.multiply(values, self.scale, dtype=np.float32)
        if encoded.positions is None:
            return values, selection.index
        return values, (encoded.positions[rows] - selection.window_seconds).astype(np.float32)
