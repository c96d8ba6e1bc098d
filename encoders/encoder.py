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
from pydantic import BaseModel, ConfigDict, Field

from encoders.notes import Notes
from encoders.parser import DEFAULT_TIMING_WEIGHT


class Settings(BaseModel):
    """Base of every group of settings: immutable, finite, and with no unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class EncoderSettings(Settings):
    encoder: str = "lrt_tbpe"
    timing_weight: float = Field(DEFAULT_TIMING_WEIGHT, gt=0, le=1e6)
    token_grid: int = Field(12, ge=4, le=96, multiple_of=4)


@dataclass(frozen=True)
class Spec:
    """What an encoder gives a network: `width` numbers per step, or one of `vocabulary` tokens."""

    width: int = 0
    vocabulary: int = 0
    position: Literal["index", "seconds", "path"] = "index"
    path_width: int = 0


@dataclass(frozen=True)
class Encoded:
    """The steps of one track, or of several joined. Bar `b` is `bar_starts[b]:bar_starts[b+1]`."""

    values: np.ndarray
    bar_starts: np.ndarray
    positions: np.ndarray | None = None
    """Per step: its time in seconds, or its path. None where the position is the index."""

    @classmethod
    def from_bars(
        cls, notes: Notes, values: np.ndarray, bar: np.ndarray, positions: np.ndarray | None = None
    ) -> "Encoded":
        """Group steps by their bar. Steps past the notes' last bar stay with that bar."""
        bar_starts = np.append(np.searchsorted(bar, np.arange(notes.bar_count)), len(values))
        return cls(values, bar_starts, positions)

    @classmethod
    def join(cls, tracks: Sequence["Encoded"]) -> "Encoded":
        """Several tracks as one, their bars numbered on from one to the next."""
        offsets = np.cumsum([0] + [len(track.values) for track in tracks])
        starts = [t.bar_starts[:-1] + offset for t, offset in zip(tracks, offsets, strict=False)]
        positions = [track.positions for track in tracks if track.positions is not None]
        return cls(
            np.concatenate([track.values for track in tracks]),
            np.concatenate([*starts, offsets[-1:]]),
            np.concatenate(positions) if positions else None,
        )


@dataclass(frozen=True)
class Selection:
    """The steps that a batch asks for. Every array has one element per step."""

    index: np.ndarray
    """The step's place in its window, from 0."""
    window_start: np.ndarray
    """Where the step's window starts and ends in `Encoded.values`."""
    window_end: np.ndarray
    window_seconds: np.ndarray
    """When the window's first bar starts in its track."""


class Encoder(ABC):
    """Subclass this, give it a `spec`, write `encode`, and add a line to the registry."""

    spec: Spec
    leading_steps = 0
    """Steps that `gather` adds in front of each window."""
    scale = 1.0
    """What `gather` multiplies values by, so that they can be stored as bytes."""

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings

    @abstractmethod
    def encode(self, notes: Notes) -> Encoded:
        """Encode a whole track. Each bar that has a note must get at least one step."""

    def gather(self, encoded: Encoded, steps: Selection) -> tuple[np.ndarray, np.ndarray]:
        """The values and positions of the selected steps."""
        rows = steps.window_start + steps.index
        values = encoded.values.take(rows, axis=0)
        if not self.spec.vocabulary:
            values = np.multiply(values, self.scale, dtype=np.float32)
        if encoded.positions is None:
            return values, steps.index
        return values, (encoded.positions[rows] - steps.window_seconds).astype(np.float32)
