"""How well a corpus's labels can be guessed from the way its files were made, without the music."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import BaseModel

from datamodules.corpus import Corpus
from datamodules.progress import with_progress
from datamodules.targets.target import Target
from encoders.notes import Notes

ALARM_SHARE = 0.25  # of the way from chance to perfect
ALARM_DEVIATIONS = 3
SHUFFLES = 20
GIVEN_AWAY = 0.9  # the precision and the recall at which one class alone raises the alarm
GIVEN_AWAY_TRACKS = 10
FINEST_GRID = 48  # per beat: every written note value is on it, and no human playing


class Shortcut(BaseModel):
    cue: str
    score: float = 0.0
    """The balanced accuracy, the rank correlation, or the mean average precision."""
    chance: float = 0.0
    balanced_accuracy: float | None = None
    gives_away: list[str]
    alarm: bool
    leaning: float | None = None
    """In a study: how far its winner follows this cue, as a share of the way to another label."""


def _off_grid(notes: Notes) -> list[float]:
    distance = np.abs((notes.onset_beats * FINEST_GRID + 0.5) % 1 - 0.5)
    return [(distance > 0.1).mean(), distance.mean().round(2)]


def _metre(notes: Notes) -> list[float]:
    kinds, index = notes.bar_kinds
    main = kinds[np.bincount(index).argmax()]
    return [main.numerator, main.denominator, len(notes.metres)]


CUES: dict[str, Callable[[Notes], list[Any]]] = {
    "tempo": lambda notes: [round(notes.mean_bpm, 2), len(notes.tempo.bpm), notes.tempo.assumed],
    "metre": _metre,
    "length": lambda notes: [notes.bar_count, notes.bar[0]],
    "velocity": lambda notes: [notes.velocity.mean(), notes.velocity.std(), notes.velocity.max()],
    "ticks per beat": lambda notes: [notes.ticks_per_beat],
    "quantisation": _off_grid,
}


def find_shortcuts(corpus: Corpus) -> list[Shortcut]:
    """For each cue, how well a small tree tells the labels, on the folds by take."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor  # slow to import

    folds, target = [corpus.splits(fold) for fold in corpus.folds("take")], corpus.target
    if not folds:
        return []
    size = {"max_leaf_nodes": max(8, 2 * len(target.names)), "random_state": 0}
    if target.is_exclusive:
        tree = DecisionTreeClassifier(min_samples_leaf=2, class_weight="balanced", **size)
    else:
        tree = DecisionTreeRegressor(min_samples_leaf=5, **size)
    judge = _of_classes if target.is_exclusive else _of_values
    labels = corpus.labels[np.concatenate([fold["validation"] for fold in folds])]
    found = []
    for cue, describe in with_progress(CUES.items(), len(CUES), "Looking for shortcuts"):
        facts, guesses = np.array([describe(track.notes) for track in corpus.tracks], float), []
        for train, held_out in ((fold["train"], fold["validation"]) for fold in folds):
            guesses.append(tree.fit(facts[train], corpus.labels[train]).predict(facts[held_out]))
        found.append(judge(cue, target, labels, np.concatenate(guesses)))
    return sorted(found, key=lambda shortcut: -shortcut.score)


def _of_classes(cue: str, target: Target, labels: np.ndarray, guesses: np.ndarray) -> Shortcut:
    """By the mean recall."""
    count = len(target.names)
    sizes, chance = np.bincount(labels, minlength=count), 1 / count
    deviation = np.sqrt((chance * (1 - chance) / sizes).sum()) / count
    right = np.bincount(labels, guesses == labels, count)
    mentions = np.maximum(sizes, np.bincount(guesses, minlength=count))
    exposed = (right >= GIVEN_AWAY * mentions) & (sizes >= GIVEN_AWAY_TRACKS)
    exposed &= sizes <= len(labels) / 2  # always guessing a dominant class is no feat
    accuracy = float((right / sizes).mean())
    return Shortcut(
        cue=cue,
        score=accuracy,
        chance=chance,
        balanced_accuracy=accuracy,
        gives_away=[target.names[number] for number in np.flatnonzero(exposed)],
        alarm=bool(_is_alarming(accuracy, chance, deviation) or exposed.any()),
    )


def _of_values(cue: str, target: Target, labels: np.ndarray, guesses: np.ndarray) -> Shortcut:
    """By the target's own score. Luck is what the same guesses score for shuffled labels."""
    outputs, random = guesses.reshape(len(labels), -1), np.random.default_rng(0)
    by_luck = [target.score(outputs, random.permutation(labels)) for _ in range(SHUFFLES)]
    score, chance = target.score(outputs, labels), target.chance(labels)
    alarm = _is_alarming(score, max(chance, np.mean(by_luck)), np.std(by_luck))
    return Shortcut(cue=cue, score=score, chance=chance, gives_away=[], alarm=alarm)


def _is_alarming(score: float, chance: Any, deviation: Any) -> bool:
    return bool(score >= chance + max(ALARM_SHARE * (1 - chance), ALARM_DEVIATIONS * deviation))
