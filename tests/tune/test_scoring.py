import json

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from support import tune_of

from datamodules.corpus import Corpus, Track
from datamodules.splitting.folds import balanced_folds
from encoders.representations.hand_features import window_features
from tune.report.writer import misjudged_rows
from tune.scoring.intervals import Score
from tune.scoring.predictions import Predictions, has_converged, macro_f1, run_scores
from tune.scoring.recommendation import SCORE, gap


def predictions(tracks, labels, probabilities):
    tracks = list(tracks)
    count = len(tracks)
    columns = np.array(["test"] * count), np.array(list(tracks)), np.arange(count), np.array(labels)
    return Predictions(
        ("jazz", "rock"), *columns, np.c_[1 - np.array(probabilities), probabilities]
    )


SMALL = predictions("aaabc", [0, 0, 0, 1, 1], [0.6, 0.6, 0.0, 0.9, 0.2])


def test_scores_by_window_and_by_track():
    assert run_scores(SMALL) == pytest.approx(
        {
            "test_f1": 0.4,
            "test_auc": 0.5,
            "test_class_f1/jazz": 0.4,
            "test_class_f1/rock": 0.4,
            "test_track_f1": 2 / 3,  # track a is right by its mean, though wrong by a vote
        }
    )


def test_predictions_survive_their_table():
    again = Predictions.from_table(json.loads(SMALL.to_json()))
    assert all(
        np.array_equal(a, b)
        for a, b in zip(vars(again).values(), vars(SMALL).values(), strict=True)
    )


def test_the_most_misjudged_tracks_come_first():
    assert misjudged_rows(SMALL)[1:] == [
        ["c", "test", "rock", "jazz", "100%", "0.20"],
        ["a", "test", "jazz", "rock", "67%", "0.60"],
    ]


def model(wrong_tracks, windows=1):
    tracks = np.arange(60).repeat(windows)
    return predictions(tracks.astype(str), tracks % 2, (tracks % 2) ^ np.isin(tracks, wrong_tracks))


def test_the_mean_and_deviation_are_over_seeds():
    seeds = [model(range(6)), model(range(0, 24, 2))]
    expected = [f1_score(s.label, s.probabilities.argmax(1), average="macro") for s in seeds]
    summary = Score.of(seeds).summary()
    assert summary["mean"] == pytest.approx(np.mean(expected))
    assert summary["std"] == pytest.approx(abs(expected[0] - expected[1]) / 2**0.5)


def test_more_windows_of_the_same_tracks_do_not_narrow_the_interval():
    few, many = (Score.of([model(range(12), windows)]).summary()["interval"] for windows in (1, 50))
    assert few == pytest.approx(many)
    assert few == pytest.approx([0.7, 0.9], abs=0.02)  # 0.8 ± 1.96 sqrt(0.8 x 0.2 / 60)


def test_pairing_finds_a_difference_that_overlapping_intervals_hide():
    good, poor, other = (
        Score.of([model(wrong)]) for wrong in (range(14), range(20), range(40, 60))
    )
    assert good.summary()["interval"][0] < poor.summary()["interval"][1]
    assert (good.minus(poor)["verdict"], poor.minus(good)["verdict"]) == ("better", "worse")
    assert good.minus(poor)["difference"] == pytest.approx(0.1)
    assert good.minus(other)["verdict"] == good.minus(good)["verdict"] == "no clear difference"


def test_folds_fill_up_class_by_class_and_keep_groups_whole():
    groups, labels = list("abcdefgaz"), ["rock"] * 8 + ["jazz"]
    assert balanced_folds(groups, labels, [5, 8, 7, 6, 6, 3, 2, 4, 1]) == [
        0,
        1,
        2,
        3,
        4,
        3,
        4,
        0,
        0,
    ]


@pytest.mark.parametrize("scheme", ["take", "drummer"])
def test_folds_cover_train_and_validation_once_and_never_the_test_split(demo, scheme):
    others = sorted([*demo.split("train"), *demo.split("validation")])
    splits = [demo.splits(fold) for fold in demo.folds(scheme)]
    assert sorted(np.concatenate([split["validation"] for split in splits])) == others
    assert all(sorted(np.concatenate(list(split.values()))) == others for split in splits)


def test_convergence_needs_two_epochs_and_no_late_gain():
    def converged(scores, epochs):
        return has_converged(np.c_[[334, 668, 1000], scores], epochs)

    assert converged([0.5, 0.7, 0.705], 2)
    assert not converged([0.5, 0.7, 0.705], 1.9)
    assert not converged([0.5, 0.7, 0.72], 2)


def test_the_auc_counts_ties_as_half_and_has_an_interval():
    random = np.random.default_rng(0)
    labels = np.arange(200) % 2
    scores = ((labels + random.normal(0, 1, 200)).round() + 5) / 10
    summary = Score.of([predictions(map(str, range(200)), labels, scores)], as_auc=True).summary()
    assert summary["mean"] == pytest.approx(roc_auc_score(labels, scores))
    assert np.diff(summary["interval"]) == pytest.approx(0.13, abs=0.03)


def test_the_likeness_of_bars():
    # Bars 1 and 3 are the same. Bar 2 has their rhythm, and one of their two pitches.
    tune = tune_of([60, 64, 60, 65, 60, 64], metre=(2, 4))
    splits = ["train", "train", "validation", "test"]
    corpus = Corpus(
        "c", tuple(Track(*facts, tune) for facts in zip("wxyz", "abab", splits, strict=True))
    )
    [features] = window_features([tune], corpus.windows(8, np.array([0])))
    rhythm, pitch = features[:37], features[37:74]
    assert (rhythm[[0, 1, 2]].tolist(), pitch[[0, 1, 2]]) == (
        [1, 1, 0],
        pytest.approx([1 / 3, 1, 0]),
    )


def test_a_handful_of_tracks_proves_nothing():
    right, wrong = (Score.of([predictions("ab", [0, 1], p)]) for p in ([0, 1], [1, 0]))
    assert right.summary()["interval"] == [0, 1]
    assert right.minus(wrong)["verdict"] == "no clear difference"


def test_a_class_that_no_track_has_is_left_out_of_the_mean():
    assert macro_f1(np.array([[49, 0, 1], [0, 50, 0], [0, 0, 0]])) == pytest.approx(
        (98 / 99 + 1) / 2
    )


def test_a_recommendation_allows_for_the_luck_of_the_seeds():
    def entry(std):
        paired = {"difference": -0.05, "interval": [-0.08, -0.02]}
        return {"scores": {SCORE: {"std": std, "runs": 3}}, "minus_first": {SCORE: paired}}

    assert gap(entry(0), entry(0)) == pytest.approx((-0.08, -0.02))
    # Student's t at four degrees of freedom is 2.776, and 2.776 x 0.03 x sqrt(2 / 3) is 0.068.
    assert gap(entry(0.03), entry(0.03))[1] == pytest.approx(
        -0.05 + np.hypot(0.03, 0.068), abs=1e-4
    )
