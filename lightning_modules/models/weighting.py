"""Weights for a sum of logits, by log loss. They calibrate one model, or blend several."""

import numpy as np


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def fit_weights(
    terms: np.ndarray, labels: np.ndarray, prior: np.ndarray, strength: float
) -> tuple[np.ndarray, float]:
    """For (terms, rows, classes), weights of at least 0 that are drawn to `prior`; and the loss."""
    from scipy.optimize import minimize  # slow to import, and predicting never needs it

    rows = np.arange(len(labels))
    of_labels = terms[:, rows, labels].sum(1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, away = np.tensordot(weights, terms, 1), weights - prior
        probabilities = softmax(logits)
        normaliser = logits.max(1) - np.log(probabilities.max(1))
        value = normaliser.sum() - weights @ of_labels + strength * away @ away
        return value, np.tensordot(terms, probabilities, 2) - of_labels + 2 * strength * away

    found = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(prior))
    return found.x, float(found.fun)
