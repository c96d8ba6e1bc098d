"""Temperature scaling: one number that makes a network as sure as it is right."""

import numpy as np

from datamodules.targets.target import Target

HIGHEST_TEMPERATURE = 5


def tempered(target: Target, outputs: np.ndarray, temperature: float) -> np.ndarray:
    return target.outputs(target.logits(outputs) / temperature)


def fit_temperature(
    target: Target, outputs: np.ndarray, labels: np.ndarray, tracks: np.ndarray, least: float = 0.7
) -> float:
    """The one with the least log loss on these windows, where every track weighs the same."""
    logits, weights = target.logits(outputs), 1 / np.bincount(tracks)[tracks]
    tried = np.geomspace(least, HIGHEST_TEMPERATURE, 100)
    return float(tried[np.argmin([weights @ target.losses(logits / t, labels) for t in tried])])
