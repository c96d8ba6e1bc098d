"""A blend: a weighted sum of the logarithms of what its members say of a whole track."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from datamodules.windows import scored_windows
from encoders.notes import Notes
from lightning_modules.models.model import Arrays, Model, nested, track_means
from lightning_modules.models.weighting import fit_weights, softmax
from lightning_modules.settings import RunSettings

LEAST_PROBABILITY = 1e-6
LEAST_WEIGHT = 0.01
PRIOR_STRENGTH = 2.0
# Standard errors by which a further member must lower the loss. Among many, one does so by luck.
CLEAR_GAIN = 3.0


@dataclass(frozen=True)
class Blend:
    members: tuple[Model, ...]
    settings: tuple[RunSettings, ...]
    weights: np.ndarray

    @property
    def parameter_count(self) -> int:
        return sum(member.parameter_count for member in self.members)

    def predict(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        answers = []
        for member, settings in zip(self.members, self.settings, strict=True):
            own = scored_windows(tracks, settings)
            answers.append(track_means(own, member.predict(tracks, own)))
        return blended(np.array(answers), self.weights)[windows["track"]]

    def arrays(self) -> Arrays:
        return nested(
            [m.arrays() | {"weight": self.weights[n : n + 1]} for n, m in enumerate(self.members)]
        )


def blended(answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`answers` are (members, tracks, classes) probabilities."""
    return softmax(np.tensordot(weights, _logarithms(answers), 1))


def choose_weights(
    answers: np.ndarray, labels: np.ndarray, clusters: np.ndarray, founders: int, most: int
) -> np.ndarray:
    """From out-of-fold answers. The first `founders` start equal; others join if they help."""
    terms, founders = _logarithms(answers), min(founders, most, len(answers))
    prior = (np.arange(len(answers)) < founders) / founders
    chosen, weights = list(range(founders)), np.zeros(len(answers))
    while True:
        weights[chosen] = fit_weights(terms[chosen], labels, prior[chosen], PRIOR_STRENGTH)[0]
        gains = _gains(terms, blended(answers, weights), labels, clusters)
        gains[chosen] = 0
        if len(chosen) >= most or gains.max() < CLEAR_GAIN:
            break
        chosen.append(int(gains.argmax()))
    weights[weights < LEAST_WEIGHT] = 0
    return weights if weights.any() else LEAST_WEIGHT * prior


def _gains(
    terms: np.ndarray, chances: np.ndarray, labels: np.ndarray, clusters: np.ndarray
) -> np.ndarray:
    """How fast a little more of each term would lower the loss, in standard errors."""
    slopes = terms[:, np.arange(len(labels)), labels] - (terms * chances).sum(2)
    by_cluster = np.array([np.bincount(clusters, own) for own in slopes])
    return by_cluster.sum(1) / np.linalg.norm(by_cluster, axis=1).clip(1e-9)


def _logarithms(answers: np.ndarray) -> np.ndarray:
    return np.log(answers.clip(LEAST_PROBABILITY))
