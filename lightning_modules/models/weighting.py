"""Weights for a sum of logits, by log loss. They calibrate one model, or blend several."""

import numpy as np

from datamodules.targets.target import Target


def fit_weights(
    target: Target, terms: np.ndarray, labels: np.ndarray, prior: np.ndarray, strength: float
) -> tuple[np.ndarray, float]:
    """For (terms, rows, names), weights of at least 0 that are drawn to `prior`; and the loss."""
    from scipy.optimize import minimize  # slow to import, and predicting never needs it

    of_labels = np.tensordot(terms, target.standard(labels), 2)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, away = np.tensordot(weights, terms, 1), weights - prior
        value = target.normaliser(logits).sum() - weights @ of_labels + strength * away @ away
        slope = np.tensordot(terms, target.expected(logits), 2) - of_labels
        return value, slope + 2 * strength * away

    found = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(prior))
    return found.x, float(found.fun)
