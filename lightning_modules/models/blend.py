"""A blend: a weighted sum of the logits that its members give a whole track."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from datamodules.targets.target import Target
from datamodules.windows import scored_windows
from encoders.notes import Notes
from encoders.profiles.hearing import unit_rows
from lightning_modules.models.model import Arrays, Model, nested, track_means
from lightning_modules.models.weighting import fit_weights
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
    target: Target

    @property
    def parameter_count(self) -> int:
        return sum(member.parameter_count for member in self.members)

    def predict(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        return blended(self.target, self.answers(tracks), self.weights)[windows["track"]]

    def answers(self, tracks: Sequence[Notes]) -> np.ndarray:
        """(members, tracks, names)."""
        return np.array([track_means(w, m.predict(tracks, w)) for m, w in self._windows(tracks)])

    def embed(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        """The members' vectors end to end, so that a cosine is the weighted mean of theirs."""
        parts = (unit_rows(track_means(w, m.embed(tracks, w))) for m, w in self._windows(tracks))
        weighted = [part * weight**0.5 for part, weight in zip(parts, self.weights, strict=True)]
        return np.hstack(weighted)[windows["track"]]

    def _windows(self, tracks: Sequence[Notes]) -> list[tuple[Model, np.ndarray]]:
        members = zip(self.members, self.settings, strict=True)
        return [(member, scored_windows(tracks, settings)) for member, settings in members]

    def arrays(self) -> Arrays:
        return nested(
            [m.arrays() | {"weight": self.weights[n : n + 1]} for n, m in enumerate(self.members)]
        )


def blended(target: Target, answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`answers` are (members, tracks, names) outputs."""
    return target.outputs(np.tensordot(weights, target.logits(answers, LEAST_PROBABILITY), 1))


def choose_weights(
    target: Target,
    answers: np.ndarray,
    labels: np.ndarray,
    clusters: np.ndarray,
    founders: int,
    most: int,
) -> np.ndarray:
    """From out-of-fold answers. The first `founders` start equal; others join if they help."""
    terms, founders = target.logits(answers, LEAST_PROBABILITY), min(founders, most, len(answers))
    prior = (np.arange(len(answers)) < founders) / founders
    chosen, weights = list(range(founders)), np.zeros(len(answers))
    while True:
        fitted, _ = fit_weights(target, terms[chosen], labels, prior[chosen], PRIOR_STRENGTH)
        weights[chosen] = fitted
        errors = target.standard(labels) - target.expected(np.tensordot(weights, terms, 1))
        gains = _gains(terms, errors, clusters)
        gains[chosen] = 0
        if len(chosen) >= most or gains.max() < CLEAR_GAIN:
            break
        chosen.append(int(gains.argmax()))
    weights[weights < LEAST_WEIGHT] = 0
    return weights if weights.any() else LEAST_WEIGHT * prior


def _gains(terms: np.ndarray, errors: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """How fast a little more of each term would lower the loss, in standard errors."""
    by_cluster = np.array([np.bincount(clusters, own) for own in (terms * errors).sum(2)])
    return by_cluster.sum(1) / np.linalg.norm(by_cluster, axis=1).clip(1e-9)
