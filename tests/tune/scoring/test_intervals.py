import numpy as np
import pytest
from scipy.special import expit
from support import predictions

from tune.scoring.intervals import Resampling, Score
from tune.scoring.metrics import F1


def score(*seeds, copies=1, has_seeds=True):
    """Each seed is the ones among 60 tunes that it gets wrong. A tune's copies are one cluster."""
    tunes = np.arange(60).repeat(copies)
    names = [f"{number:04}" for number in range(len(tunes))]
    runs = [
        wrong is not None
        and predictions(names, tunes % 2, (tunes % 2) ^ np.isin(tunes, wrong), tunes.astype(str))
        for wrong in seeds
    ]
    tallies = [F1.tally(run) if run else None for run in runs]
    return Score.of(F1, tallies, Resampling.of(runs[0]), has_seeds)


def test_the_mean_and_deviation_are_over_seeds():
    summary = score(range(6), range(18)).summary()
    assert (summary.mean, summary.std) == pytest.approx((0.8, 0.2 / 2**0.5))


def test_a_failed_seed_stays_in_the_mean():
    summary = score(range(6), range(6), None).summary()
    assert (summary.mean, summary.runs) == (pytest.approx(0.6), 3)


def test_copies_of_the_same_tracks_do_not_narrow_the_interval():
    few, many = (score(range(12), copies=copies).summary().interval for copies in (1, 20))
    assert few == pytest.approx(many)
    assert few == pytest.approx([0.7, 0.9], abs=0.025)  # 0.8 ± 2 sqrt(0.8 x 0.2 / 60)


def test_pairing_finds_a_difference_that_overlapping_intervals_hide():
    good, poor, other = (score(wrong, wrong) for wrong in (range(14), range(20), range(40, 60)))
    assert good.summary().interval[0] < poor.summary().interval[1]
    assert (good.minus(poor).verdict, poor.minus(good).verdict) == ("better", "worse")
    assert good.minus(poor).difference == pytest.approx(0.1)
    assert good.minus(other).verdict == good.minus(good).verdict == "no clear difference"


def test_the_same_gain_from_seeds_that_disagree_is_no_clear_difference():
    poor = score(range(20), has_seeds=False)
    assert score(range(14), range(14), range(14)).minus(poor).verdict == "better"
    assert score(range(8), range(14), range(20)).minus(poor).verdict == "no clear difference"


def test_one_seed_of_a_network_gives_no_verdict():
    poor = score(range(30), has_seeds=False)
    assert score(range(2)).minus(poor).verdict == "no verdict"
    assert score(range(2), has_seeds=False).minus(poor).verdict == "better"


def test_a_handful_of_tracks_proves_nothing_and_a_perfect_score_is_not_certain():
    right = predictions("ab", [0, 1], [0, 1])
    assert Score.of(F1, [F1.tally(right)], Resampling.of(right)).summary().interval == [0, 1]
    assert score([]).summary().interval == [0.95, 1]


def simulate(random, groups_by_class, seeds, seed_luck):
    """Two models' tallies. A group is hard for both, and each model and seed has its luck."""
    classes = len(groups_by_class)
    of_group = np.arange(classes).repeat(groups_by_class)
    group = np.arange(len(of_group)).repeat(random.integers(1, 4, len(of_group)))
    labels, windows = of_group[group], random.integers(3, 30, len(group))
    ease, one_hot = random.normal(0, 1.2, len(of_group)), np.eye(classes, dtype=int)
    models = []
    for skill in (1.2, 0.9):
        logits = skill + (ease + random.normal(0, 0.6, len(ease)))[group]
        logits = logits + random.normal(0, seed_luck, (seeds, 1))
        right = random.binomial(windows, expit(random.normal(logits, 0.5)))[:, :, None]
        wrong = windows[:, None] - right
        models.append(list(right * one_hot[labels] + wrong * one_hot[(labels + 1) % classes]))
    return labels, group, models


@pytest.mark.parametrize(
    ("groups_by_class", "seeds", "seed_luck"),
    [((8, 3, 3, 14), 5, 0.05), ((12, 12, 12), 3, 0.3)],
    ids=["few groups, as in Groove", "lucky seeds"],
)
def test_intervals_cover_the_truth_about_95_times_in_100(groups_by_class, seeds, seed_luck):
    random, large = np.random.default_rng(0), []
    for _ in range(30):
        labels, _, models = simulate(random, 40 * np.array(groups_by_class), 15, seed_luck)
        ones = np.ones((1, len(labels)))
        large.append([np.mean([F1.weighted(seed, labels, ones) for seed in m]) for m in models])
    truth, other_truth = np.mean(large, 0)
    covered = []
    for _ in range(250):
        labels, group, models = simulate(random, groups_by_class, seeds, seed_luck)
        resampling = Resampling(labels, group)
        one, other = (Score.of(F1, tallies, resampling) for tallies in models)
        (low, high), (least, most) = one.summary().interval, one.minus(other).interval
        covered.append([low <= truth <= high, least <= truth - other_truth <= most])
    assert np.mean(covered, 0) == pytest.approx(0.95, abs=0.035)
