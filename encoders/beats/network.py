"""A small network that hears, in each frame of drumming, whether a beat falls there and which.

It runs on NumPy, so reading needs no torch. `benchmarks/drumming/beat_training.py` trains it.
"""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from encoders.pitches import grouped_roles
from encoders.weights import load_weights

WEIGHTS = Path(__file__).parent / "network.safetensors"
FRAMES_PER_SECOND = 50
FRAMES_PER_STEP = 2
DILATIONS = (1, 2, 4, 8, 16, 32, 64, 3, 6, 12, 24)
PLACES = ((0, 4), (1, 4), (2, 4), (3, 4), (0, 3), (1, 3), (2, 3))
"""A beat's number and its bar's beats. The outputs are these, and last "no beat"."""

_GROUPS = (
    *(("kick",), ("snare",), ("side stick",), ("closed hi-hat",), ("open hi-hat",)),
    *(("hi-hat pedal",), ("ride", "bell"), ("crash",), ("high tom", "low tom")),
    ("hand drum", "shaker"),
)
_GROUP_OF_PITCH = grouped_roles(_GROUPS)
FRAME_WIDTH = 2 * len(_GROUPS)


def frames(seconds: np.ndarray, pitch: np.ndarray, velocity: np.ndarray, count: int) -> np.ndarray:
    """(count, FRAME_WIDTH): each drum's presence and loudness, shared by the two nearest frames."""
    first, late = np.divmod(seconds * FRAMES_PER_SECOND, 1)
    frame, share = np.r_[first, first + 1].astype(int), np.r_[1 - late, late].astype(np.float32)
    loudness = np.tile(velocity / velocity.mean(), 2).astype(np.float32).clip(max=2)
    inside = (frame >= 0) & (frame < count)
    cell = (frame * FRAME_WIDTH + np.tile(_GROUP_OF_PITCH[pitch], 2))[inside]
    values = np.zeros(count * FRAME_WIDTH, np.float32)
    np.maximum.at(values, cell, share[inside])
    np.maximum.at(values, cell + len(_GROUPS), (share * loudness**2)[inside])
    return values.reshape(count, FRAME_WIDTH)


def logits(values: Any, weights: Mapping[str, Any], arrays: ModuleType = np) -> Any:
    """(excerpts, frames, places + 1) from as many frames. `arrays` is NumPy, or torch to train."""
    excerpts, count, _ = values.shape
    x = values.reshape(excerpts, count // FRAMES_PER_STEP, -1) @ weights["input"]
    for layer, apart in enumerate(DILATIONS):
        here = _normalised(x)
        gap = arrays.zeros_like(here[:, :apart])
        before = arrays.concatenate([gap, here[:, :-apart]], 1)
        after = arrays.concatenate([here[:, apart:], gap], 1)
        taps = arrays.concatenate([before, here, after], 2)
        x = x + (taps @ weights[f"{layer}.taps"] + weights[f"{layer}.bias"]).clip(min=0)
    return (_normalised(x) @ weights["output"] + weights["bias"]).reshape(excerpts, count, -1)


def _normalised(x: Any) -> Any:
    x = x - x.mean(2)[..., None]
    return x * ((x * x).mean(2)[..., None] + 0.01) ** -0.5


def beat_chances(seconds: np.ndarray, pitch: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    """(frames, places) probabilities, from time 0 to half a second after the last hit."""
    count = FRAMES_PER_STEP * int((seconds[-1] + 0.5) * FRAMES_PER_SECOND / FRAMES_PER_STEP)
    odds = np.exp(logits(frames(seconds, pitch, velocity, count)[None], load_weights(WEIGHTS))[0])
    return odds[:, :-1] / odds.sum(1, keepdims=True)
