"""What tells each class, tag or a high number from the rest, among the named statistics.

Among a thousand statistics some always differ by luck. So the same choice is made again without
each fold, and a contrast is clear only if those choices tell the tracks that they had not seen.
"""

import numpy as np
from pydantic import BaseModel

from datamodules.corpus import Corpus
from datamodules.targets.scores import spearman
from encoders.profiles.statistics import statistics
from encoders.profiles.wording import in_words, is_plain, subject, value_text

SIGNS = 3
MOST_NAMES = 40
TRACK_COUNTS, MOST_NOTES = (300, 1500), 1_500_000
SAME_SIGN = 0.8  # the correlation from which a second statistic says nothing new
SHARE_OF_BEST = 0.5  # of the first sign's correlation, for another to be worth naming
PLAINNESS = 1.1
CLEAR_DEVIATIONS = 2.6
_CANDIDATES = 100


class Sign(BaseModel):
    statistic: str
    words: str
    here: str
    """Its usual value in the class or tag, or in a number's upper half."""
    elsewhere: str


class Contrast(BaseModel):
    name: str
    held_out: float
    """How well its signs together tell held-out tracks: an AUC, or a number's rank correlation."""
    signs: list[Sign]
    """Empty if none is clear."""


def find_contrasts(corpus: Corpus) -> list[Contrast]:
    """Of the tracks in the folds by take. Of a large corpus, an even sample."""
    from scipy.stats import rankdata  # slow to import

    tracks = np.flatnonzero([t.is_scored and "take" in t.folds for t in corpus.tracks])
    if not corpus.folds("take"):
        return []
    affordable = MOST_NOTES / np.mean([len(notes) for notes in corpus.notes_of(tracks)])
    tracks = np.random.default_rng(0).permutation(tracks)[: int(np.clip(affordable, *TRACK_COUNTS))]
    rows = [statistics(notes) for notes in corpus.notes_of(tracks)]
    names, values = list(rows[0]), np.array([list(row.values()) for row in rows]).round(5)
    ranks = rankdata(values, axis=0, nan_policy="omit")
    ranks = np.nan_to_num(ranks / ((~np.isnan(values)).sum(0) + 1) - 0.5)
    folds = np.array([corpus.tracks[n].folds["take"] for n in tracks])
    independent = len(set(corpus.clusters[tracks].tolist()))

    target, contrasts = corpus.target, []
    truths = target.standard(corpus.labels[tracks])
    for column in np.sort(np.argsort(-truths.var(0), kind="stable")[:MOST_NAMES]):
        if not np.ptp(truth := truths[:, column]):
            continue
        told = np.zeros(len(tracks))
        for held_out in (folds == fold for fold in np.unique(folds)):
            chosen = _choose(ranks[~held_out], truth[~held_out], names)
            told[held_out] = ranks[held_out][:, list(chosen)] @ np.array([*chosen.values()])
        correlation = float(spearman(truth, told, np.ones((1, len(told))))[0])
        is_high = (
            truth > np.median(truth) if np.median(truth) < truth.max() else truth > truth.min()
        )
        is_clear = correlation * independent**0.5 > CLEAR_DEVIATIONS
        signs = [
            _sign(names[n], values[:, n], weight > 0, is_high)
            for n, weight in (_choose(ranks, truth, names) if is_clear else {}).items()
        ]
        score = _auc(is_high, rankdata(told)) if target.has_probabilities else correlation
        contrasts.append(Contrast(name=target.names[column], held_out=score, signs=signs))
    return contrasts


def _choose(ranks: np.ndarray, truth: np.ndarray, names: list[str]) -> dict[int, float]:
    """The most telling columns that differ from each other, with weights that add up to 1."""
    columns = (ranks - ranks.mean(0)) / ranks.std(0).clip(1e-9)
    correlations = (truth - truth.mean()) @ columns / len(truth) / max(truth.std(), 1e-9)
    merit = np.abs(correlations) * np.where(list(map(is_plain, names)), PLAINNESS, 1)
    chosen: list[int] = []
    for column in np.argsort(-merit, kind="stable")[:_CANDIDATES].tolist():
        if len(chosen) == SIGNS or merit[column] <= SHARE_OF_BEST * merit.max():
            break
        is_said = subject(names[column]) in (subject(names[n]) for n in chosen)
        likeness = np.abs(columns[:, column] @ columns[:, chosen]).max(initial=0) / len(truth)
        if not is_said and likeness < SAME_SIGN:
            chosen.append(column)
    return {n: correlations[n] / np.abs(correlations[chosen]).sum() for n in chosen}


def _sign(statistic: str, values: np.ndarray, is_more: bool, is_high: np.ndarray) -> Sign:
    sides = [values[side & ~np.isnan(values)] for side in (is_high, ~is_high)]
    medians = {np.median(side) for side in sides if len(side)}
    centre = np.median if len(medians) > 1 else np.mean
    here, elsewhere = (value_text(statistic, centre(own)) if len(own) else "none" for own in sides)
    words = in_words(statistic, is_more)
    return Sign(statistic=statistic, words=words, here=here, elsewhere=elsewhere)


def _auc(is_high: np.ndarray, ranks: np.ndarray) -> float:
    count = is_high.sum()
    return float((ranks[is_high].mean() - (count + 1) / 2) / (len(ranks) - count))
