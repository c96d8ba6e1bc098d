"""Temperature scaling: one number that makes a network as sure as it is right."""

import numpy as np

# With few or easy validation tracks the fit runs to an extreme, so it may only soften, or sharpen
# a little.
TEMPERATURES = np.geomspace(0.7, 5, 100)


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    odds = probabilities ** (1 / temperature)
    return odds / odds.sum(1, keepdims=True)


def fit_temperature(probabilities: np.ndarray, labels: np.ndarray, tracks: np.ndarray) -> float:
    """The one with the least log loss on these windows, where every track weighs the same."""
    logits, weights = np.log(probabilities.clip(1e-12)), 1 / np.bincount(tracks)[tracks]
    own = logits[np.arange(len(labels)), labels]
    losses = [weights @ (np.log(np.exp(logits / t).sum(1)) - own / t) for t in TEMPERATURES]
    return float(TEMPERATURES[np.argmin(losses)])
