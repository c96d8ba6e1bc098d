"""The one 95% interval, of a score or of a difference, and so the one meaning of "better".

It adds two variances: that from resampling clusters of related tracks, and that of the mean over
seeds. Both come from few values, so it takes Student's t at their Welch-Satterthwaite degrees of
freedom. The draws depend only on the tracks, which pairs the resamples of two models.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel
from scipy.special import ndtri, stdtrit

from tune.scoring.metrics import Measure
from tune.scoring.predictions import Predictions

RESAMPLES = 2000
FEWEST_CLUSTERS = 6  # with fewer, resampling misses most of the uncertainty
WEIGHTS_AT_ONCE = 1_000_000
UPPER = 0.975

Verdict = Literal["better", "worse", "no clear difference", "no verdict"]


class Summary(BaseModel):
    mean: float
    std: float
    runs: int
    interval: list[float]


class Difference(BaseModel):
    difference: float
    interval: list[float]
    verdict: Verdict


class Resampling:
    """Draws of whole clusters, made within each class so that no class drops out."""

    def __init__(self, labels: np.ndarray, clusters: np.ndarray) -> None:
        """Both have an element per track."""
        self.labels = labels
        _, first, cluster = np.unique(clusters, return_index=True, return_inverse=True)
        # Numbered by their first tracks, so that the clusters' names make no difference.
        self.cluster = np.argsort(np.argsort(first))[cluster]
        self._strata = _strata(labels, self.cluster)
        self._draws = np.ones((RESAMPLES, len(first)), np.uint8)
        self._scale = np.ones(len(first))
        size = WEIGHTS_AT_ONCE // len(labels) + 1
        self._blocks = [slice(n, min(n + size, RESAMPLES)) for n in range(0, RESAMPLES, size)]
        random = np.random.default_rng(0)
        for stratum in np.unique(self._strata):
            own = self._strata == stratum
            if (size := int(own.sum())) > 1:
                # One draw fewer than there are (Rao and Wu), or small strata would vary too little.
                self._scale[own], even = size / (size - 1), np.full(size, 1 / size)
                for rows in self._blocks:
                    self._draws[rows, own] = random.multinomial(
                        size - 1, even, rows.stop - rows.start
                    )

    @classmethod
    def of(cls, predictions: Predictions) -> Self:
        tracks = predictions.by_track()
        return cls(tracks.target.classes_of(tracks.label), tracks.cluster)

    @property
    def cluster_count(self) -> int:
        return len(self._strata)

    def track_weights(self) -> Iterator[np.ndarray]:
        """A row of ones, and then a row for each resample, some at a time."""
        yield np.ones((1, len(self.cluster)))
        for rows in self._blocks:
            yield (self._draws[rows] * self._scale)[:, self.cluster]

    def freedom(self, resampled: np.ndarray) -> float:
        """Few if most of the variance comes from a class of few clusters."""
        centred = np.nan_to_num(resampled - np.nanmean(resampled))
        influence = sum(centred[rows] @ self._draws[rows] for rows in self._blocks) * self._scale
        variances = np.bincount(self._strata, influence**2)
        return _satterthwaite(variances, (np.bincount(self._strata) - 1).clip(1))


def _strata(labels: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """Each cluster's class. Mixed clusters, and those alone in their class, are drawn together."""
    label = np.empty(cluster.max() + 1, int)
    label[cluster] = labels + 1
    label[cluster[label[cluster] != labels + 1]] = 0
    label[np.bincount(label)[label] == 1] = 0
    if np.count_nonzero(label == 0) == 1:
        label[label == 0] = np.bincount(label).argmax()
    return label


def _satterthwaite(variances: np.ndarray, freedoms: np.ndarray) -> float:
    shares = variances / (variances.sum() or 1)
    return float(1 / ((shares**2 / freedoms).sum() or 1e-9))


@dataclass(frozen=True)
class Score:
    by_seed: np.ndarray
    resampled: np.ndarray
    """The mean over seeds in each resample."""
    resampling: Resampling
    has_seeds: bool
    """False for a yardstick or one saved model, where no luck of a seed is left out."""
    measure: Measure

    @classmethod
    def of(
        cls,
        measure: Measure,
        tallies: Sequence[np.ndarray | None],
        resampling: Resampling,
        has_seeds: bool = True,
    ) -> Self:
        """From each seed's tallies. None stands for a seed that failed."""
        scores, row = np.full((len(tallies), 1 + RESAMPLES), measure.of_failed_run), 0
        for weights in resampling.track_weights():
            for own, tally in zip(scores, tallies, strict=True):
                if tally is not None:
                    own[row : row + len(weights)] = measure.weighted(
                        tally, resampling.labels, weights
                    )
            row += len(weights)
        return cls(scores[:, 0], scores[:, 1:].mean(0), resampling, has_seeds, measure)

    @property
    def mean(self) -> float:
        return float(self.by_seed.mean())

    def summary(self) -> Summary:
        low, high = _interval(self.mean, self.resampled, [self])
        least, most = self._bounds()
        if self.mean in self.measure.bounds and not self.measure.is_error:
            # No resample varies, so this goes by the rule of three.
            margin = 3 / self.resampling.cluster_count
            low, high = min(low, self.mean - margin), max(high, self.mean + margin)
        runs = len(self.by_seed)
        std = float(self.by_seed.std(ddof=1)) if runs > 1 else 0.0
        return Summary(
            mean=self.mean, std=std, runs=runs, interval=[max(low, least), min(high, most)]
        )

    def _bounds(self) -> tuple[float, float]:
        """JSON has no infinity, so an error's is well above all that was drawn."""
        least, most = self.measure.bounds
        return least, most if np.isfinite(most) else 10 * float(self.resampled.max())

    def minus(self, other: Score) -> Difference:
        ours, theirs = self.resampling.cluster, other.resampling.cluster
        assert np.array_equal(ours, theirs), "only scores on the same tracks can be paired"
        difference = self.mean - other.mean
        low, high = _interval(difference, self.resampled - other.resampled, [self, other])
        least, most = (-high, -low) if self.measure.is_error else (low, high)
        verdict: Verdict = "better" if least > 0 else "worse" if most < 0 else "no clear difference"
        if any(score.has_seeds and len(score.by_seed) == 1 for score in (self, other)):
            verdict = "no verdict"
        widest = max(np.ptp(score._bounds()) for score in (self, other))
        interval = [max(low, -widest), min(high, widest)]
        return Difference(difference=difference, interval=interval, verdict=verdict)


def _interval(value: float, resampled: np.ndarray, scores: list[Score]) -> tuple[float, float]:
    resampling = scores[0].resampling
    if resampling.cluster_count < FEWEST_CLUSTERS:
        return -np.inf, np.inf
    seeds = [score.by_seed for score in scores if len(score.by_seed) > 1]
    of_seeds = [own.var(ddof=1) / len(own) for own in seeds]
    freedom = _satterthwaite(
        np.array([np.nanvar(resampled), *of_seeds]),
        np.array([resampling.freedom(resampled), *(len(own) - 1 for own in seeds)]),
    )
    # Each side has a deviation of its own, since a score near 1 can fall further than it can rise.
    low, middle, high = np.nanpercentile(resampled, [100 * (1 - UPPER), 50, 100 * UPPER])
    deviations = np.array([middle - low, high - middle]) / ndtri(UPPER)
    below, above = stdtrit(freedom, UPPER) * np.sqrt(deviations**2 + sum(of_seeds))
    return float(value - below), float(value + above)
