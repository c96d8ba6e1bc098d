"""What a network has to beat: the majority class, and boosted trees on simple features."""

import numpy as np

from datamodules.corpus import Corpus
from encoders.drum_kit import DRUM_COUNT, DRUM_OF_PITCH
from encoders.notes import MAX_VELOCITY, Notes

SIXTEENTHS, TWELFTHS = 16, 12
KICK, SNARE, HI_HAT, RIDE = (36,), (37, 38, 40), (22, 26, 42, 46), (51, 53, 59)
ROLES = (KICK, SNARE, HI_HAT, (44,), RIDE)  # and one more for all other drums


def predict_with_yardstick(
    name: str, corpus: Corpus, train: np.ndarray, scored: np.ndarray
) -> np.ndarray:
    """Learn from the `train` windows, and give class probabilities for the `scored` ones."""
    labels = corpus.labels[train["track"]]
    probabilities = np.zeros((len(scored), len(corpus.classes)))
    if name == "majority class":
        probabilities[:, np.bincount(labels).argmax()] = 1
        return probabilities
    from sklearn.ensemble import HistGradientBoostingClassifier  # slow to import

    # Its own early stopping would split overlapping windows at random, and so never stop.
    trees = HistGradientBoostingClassifier(
        max_iter=60,
        max_leaf_nodes=15,
        max_bins=32,
        learning_rate=0.15,
        max_features=0.3,
        class_weight="balanced",
        early_stopping=False,
        random_state=0,
    ).fit(window_features(corpus, train), labels)
    predicted = trees.predict_proba(window_features(corpus, scored))
    probabilities[:, trees.classes_] = predicted[:, : len(trees.classes_)]
    return probabilities


def window_features(corpus: Corpus, windows: np.ndarray) -> np.ndarray:
    """The mean of each window's bars' features, then its tempo."""
    features = None
    for track in np.unique(windows["track"]):
        sums = np.cumsum(_bar_features(corpus.tracks[track].notes), 0)
        sums = np.vstack([np.zeros_like(sums[:1]), sums])
        if features is None:
            features = np.empty((len(windows), sums.shape[1]), np.float32)
        rows = np.flatnonzero(windows["track"] == track)
        first, end = windows["first_bar"][rows], windows["end_bar"][rows]
        features[rows] = (sums[end] - sums[first]) / (end - first)[:, None]
    return np.c_[features, windows["bpm"]]


def _bar_features(notes: Notes) -> np.ndarray:
    """Per bar: each drum's hits, and each role's velocity by sixteenth and by twelfth of a beat."""
    drum = DRUM_OF_PITCH[notes.pitch]
    role_of_drum = np.full(DRUM_COUNT, len(ROLES))
    for number, pitches in enumerate(ROLES):
        role_of_drum[DRUM_OF_PITCH[list(pitches)]] = number
    beat = notes.onset_beats - notes.bar_lines_beats[notes.bar]
    hits = np.zeros((notes.bar_count, DRUM_COUNT))
    np.add.at(hits, (notes.bar, drum), 1)
    grid = np.zeros((notes.bar_count, len(ROLES) + 1, SIXTEENTHS + TWELFTHS))
    for place in (np.rint(beat * 4) % SIXTEENTHS, SIXTEENTHS + np.rint(beat * 12) % TWELFTHS):
        cells = (notes.bar, role_of_drum[drum], place.astype(int))
        np.add.at(grid, cells, notes.velocity / MAX_VELOCITY)
    return np.c_[hits, grid.reshape(notes.bar_count, -1)]
