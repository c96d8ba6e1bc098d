"""How well a corpus's labels can be guessed from the way its files were made, without the music."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import BaseModel

from datamodules.corpus import Corpus
from encoders.notes import Notes

ALARM_SHARE = 0.25  # of the way from chance to perfect
ALARM_DEVIATIONS = 3
GIVEN_AWAY = 0.9  # the precision and the recall at which one class alone raises the alarm
GIVEN_AWAY_TRACKS = 10
FINEST_GRID = 48  # per beat: every written note value is on it, and no human playing


class Shortcut(BaseModel):
    cue: str
    balanced_accuracy: float
    gives_away: list[str]
    alarm: bool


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
    """For each cue, a small tree's mean recall over the classes, on the folds by take."""
    from sklearn.tree import DecisionTreeClassifier  # slow to import

    folds = [corpus.splits(fold) for fold in corpus.folds("take")]
    if not folds:
        return []
    scored, count = np.concatenate([fold["validation"] for fold in folds]), len(corpus.classes)
    labels = corpus.labels[scored]
    sizes, chance = np.bincount(labels, minlength=count), 1 / count
    deviation = np.sqrt((chance * (1 - chance) / sizes).sum()) / count
    threshold = chance + max(ALARM_SHARE * (1 - chance), ALARM_DEVIATIONS * deviation)
    tree = DecisionTreeClassifier(
        max_leaf_nodes=max(8, 2 * count),
        min_samples_leaf=2,
        class_weight="balanced",
        random_state=0,
    )
    found = []
    for cue, describe in CUES.items():
        facts = np.array([describe(track.notes) for track in corpus.tracks], float)
        guesses = np.concatenate(
            [
                tree.fit(facts[f["train"]], corpus.labels[f["train"]]).predict(
                    facts[f["validation"]]
                )
                for f in folds
            ]
        )
        right = np.bincount(labels, guesses == labels, count)
        mentions = np.maximum(sizes, np.bincount(guesses, minlength=count))
        exposed = (right >= GIVEN_AWAY * mentions) & (sizes >= GIVEN_AWAY_TRACKS)
        exposed &= sizes <= len(labels) / 2  # always guessing a dominant class is no feat
        accuracy = float((right / sizes).mean())
        found.append(
            Shortcut(
                cue=cue,
                balanced_accuracy=accuracy,
                gives_away=[corpus.classes[number] for number in np.flatnonzero(exposed)],
                alarm=bool(accuracy >= threshold or exposed.any()),
            )
        )
    return sorted(found, key=lambda shortcut: -shortcut.balanced_accuracy)
