"""Temperature scaling: one number that makes a network as sure as it is right."""

import numpy as np

HIGHEST_TEMPERATURE = 5


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    odds = probabilities ** (1 / temperature)
    return odds / odds.sum(1, keepdims=True)


def fit_temperature(
    probabilities: np.ndarray, labels: np.ndarray, tracks: np.ndarray, least: float = 0.7
) -> float:
    """The one with the least log loss on these windows, where every track weighs the same."""
    logits, weights = np.log(probabilities.clip(1e-12)), 1 / np.bincount(tracks)[tracks]
    own = logits[np.arange(len(labels)), labels]
    tried = np.geomspace(least, HIGHEST_TEMPERATURE, 100)
    losses = [weights @ (np.log(np.exp(logits / t).sum(1)) - own / t) for t in tried]
    return float(tried[np.argmin(losses)])
