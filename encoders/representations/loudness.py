"""Velocities relative to their window's, so that a soft player and a loud one look alike."""

import numpy as np

from encoders.encoder import Selection

MEAN_VELOCITY = 0.65


def level(velocities: np.ndarray, presence: np.ndarray, selection: Selection) -> None:
    """In place. Both have a row for each selected step."""
    loudness, hits = (
        np.bincount(selection.window, part.sum(1) * selection.real)
        for part in (velocities, presence)
    )
    gain = MEAN_VELOCITY * hits / np.maximum(loudness, 1e-6)
    velocities *= gain[selection.window, None].astype(np.float32)
