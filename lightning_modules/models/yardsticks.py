"""What a network has to beat: the majority class, and boosted trees on simple features."""

import numpy as np

from datamodules.corpus import Corpus
from encoders.representations.hand_features import window_features

TREES = 240
MAX_TRAINING_WINDOWS = 40_000


def predict_with_yardstick(
    name: str, corpus: Corpus, train: np.ndarray, scored: np.ndarray, sees_tempo: bool
) -> np.ndarray:
    """Learn from the `train` windows, and give class probabilities for the `scored` ones."""
    train = train[:: -(-len(train) // MAX_TRAINING_WINDOWS)]
    labels = corpus.labels[train["track"]]
    probabilities = np.zeros((len(scored), len(corpus.classes)))
    if name == "majority class":
        probabilities[:, np.bincount(labels).argmax()] = 1
        return probabilities
    from sklearn.ensemble import HistGradientBoostingClassifier  # slow to import

    features = window_features(
        [track.notes for track in corpus.tracks], np.concatenate([train, scored])
    )
    if sees_tempo:
        features = np.c_[features, np.append(train["bpm"], scored["bpm"])]
    trees_per_round = len(corpus.classes) if len(corpus.classes) > 2 else 1
    # Its own early stopping would split overlapping windows at random, and so never stop.
    trees = HistGradientBoostingClassifier(
        max_iter=max(TREES // trees_per_round, 30),
        max_leaf_nodes=15,
        max_bins=32,
        learning_rate=0.15,
        max_features=0.3,
        class_weight="balanced",
        early_stopping=False,
        random_state=0,
    ).fit(features[: len(train)], labels)
    predicted = trees.predict_proba(features[len(train) :])
    probabilities[:, trees.classes_] = predicted[:, : len(trees.classes_)]
    return probabilities
