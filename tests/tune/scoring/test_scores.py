import json

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from support import predictions

from datamodules.targets.scores import macro_f1
from tune.report.reasons import suspect_table, top_suspects
from tune.scoring.convergence import has_converged
from tune.scoring.metrics import AUC, F1, run_scores
from tune.scoring.predictions import Predictions

SMALL = predictions("aaabc", [0, 0, 0, 1, 1], [0.6, 0.6, 0.0, 0.9, 0.2])


def test_scores_by_window_and_by_track():
    assert run_scores(SMALL) == pytest.approx(
        {
            "test_f1": 0.4,
            "test_auc": 0.5,
            "test_accuracy": 2 / 3,
            "test_class_f1/jazz": 0.4,
            "test_class_f1/rock": 0.4,
            "test_track_f1": 2 / 3,  # track a is right by its mean, though wrong by a vote
        }
    )


def test_predictions_survive_their_table():
    table = SMALL.to_table()
    text = json.dumps({"columns": list(table), "data": list(zip(*table.values(), strict=True))})
    again = Predictions.from_json(text.encode())
    assert all(map(np.array_equal, vars(again).values(), vars(SMALL).values(), strict=True))


def test_the_most_doubted_labels_come_first():
    assert top_suspects(suspect_table(SMALL.by_track())).to_numpy().tolist() == [
        ["c", "rock", "jazz", "0.800", "test"]
    ]


@pytest.mark.parametrize("classes", [("jazz", "rock"), ("ai", "human")])
def test_the_measures_are_scikit_learns_also_with_ties(classes):
    labels = np.arange(200) % 2
    second = ((labels + np.random.default_rng(0).normal(0, 1, 200)).round() + 4.25) / 10
    own = predictions(map(str, range(200)), labels, second, classes=classes)
    assert AUC.of(own) == pytest.approx(roc_auc_score(labels, second))
    assert F1.of(own) == pytest.approx(f1_score(labels, second > 0.5, average="macro"))


def test_a_class_that_no_track_has_is_left_out_of_the_mean():
    confusion = np.array([[49, 0, 1], [0, 50, 0], [0, 0, 0]])
    assert macro_f1(confusion) == pytest.approx((98 / 99 + 1) / 2)


def test_convergence_needs_two_passes_something_learnt_and_no_late_gain():
    def converged(scores, passes, classes=4):
        return has_converged(np.c_[[334, 668, 1000], scores], passes, 1 / classes)

    assert converged([0.5, 0.7, 0.705], 2)
    assert not converged([0.5, 0.7, 0.705], 1.9)
    assert not converged([0.5, 0.7, 0.72], 2)
    assert not converged([0.15, 0.15, 0.15], 20)
    assert converged([0.3, 0.53, 0.5], 20)
    assert not converged([0.3, 0.53, 0.5], 20, classes=2)
