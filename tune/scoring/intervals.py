"""95% intervals of macro F1 and AUC, and of their differences, from resampling tracks.

Tracks are drawn with replacement within each class, so that no class drops out of a resample. The
draws depend only on the tracks, so two models' resamples are paired. The score in each is the mean
over seeds: an interval shows the luck of the tracks, and the deviation the luck of the seeds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tune.scoring.predictions import Predictions, f1_of_counts, weighted_auc

RESAMPLES = 2000
FEWEST_TRACKS = 10  # with fewer, resampling misses most of the uncertainty


@dataclass(frozen=True)
class Score:
    by_seed: np.ndarray
    resampled: np.ndarray
    tracks: tuple[str, ...]

    @classmethod
    def of(cls, seeds: Sequence[Predictions], as_auc: bool = False) -> Self:
        """Every seed has predicted the same tracks. The AUC is that of whole tracks."""
        tracks, first = np.unique(seeds[0].track, return_index=True)
        weights = np.vstack([np.ones(len(tracks)), _draws(seeds[0].label[first])])
        scores = np.array(
            [
                weighted_auc(s.by_track(), weights) if as_auc else _weighted_f1(s, tracks, weights)
                for s in seeds
            ]
        )
        return cls(scores[:, 0], scores[:, 1:].mean(0), tuple(tracks))

    def summary(self) -> dict[str, Any]:
        runs = len(self.by_seed)
        return {
            "mean": float(self.by_seed.mean()),
            "std": float(self.by_seed.std(ddof=1)) if runs > 1 else 0.0,
            "runs": runs,
            "interval": self._interval(self.resampled, 0),
        }

    def minus(self, other: "Score") -> dict[str, Any]:
        assert self.tracks == other.tracks, "only scores on the same tracks can be paired"
        low, high = self._interval(self.resampled - other.resampled, -1)
        return {
            "difference": float(self.by_seed.mean() - other.by_seed.mean()),
            "interval": [low, high],
            "verdict": "better" if low > 0 else "worse" if high < 0 else "no clear difference",
        }

    def _interval(self, resampled: np.ndarray, lowest: float) -> list[float]:
        if len(self.tracks) < FEWEST_TRACKS:
            return [lowest, 1]
        return np.nanpercentile(resampled, [2.5, 97.5]).tolist()


def _draws(labels: np.ndarray) -> np.ndarray:
    """(resamples, tracks): how often each track is drawn."""
    random = np.random.default_rng(0)
    counts = np.zeros((RESAMPLES, len(labels)))
    # A class of one track has no variance of its own, so those are drawn together.
    labels = np.where(np.bincount(labels)[labels] > 1, labels, -1)
    for label in np.unique(labels):
        size = int((labels == label).sum())
        counts[:, labels == label] = random.multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return counts


def _weighted_f1(predictions: Predictions, tracks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    track, true = np.searchsorted(tracks, predictions.track), predictions.label
    predicted = predictions.probabilities.argmax(1)
    right, truths, guesses = np.zeros((3, len(tracks), len(predictions.classes)))
    np.add.at(right, (track, true), true == predicted)
    np.add.at(truths, (track, true), 1)
    np.add.at(guesses, (track, predicted), 1)
    return np.nanmean(f1_of_counts(weights @ right, weights @ truths, weights @ guesses), 1)
