import random

import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from tune.definition.study_files import load_study
from tune.planning.distributions import SampledSpace, recorded
from tune.planning.jobs import Outcome, Standing
from tune.planning.plan import Plan
from tune.planning.search import importances, should_prune, trial_job

STUDY = load_study("lrt_tbpe_transformer", changes={"trials": 14})
FOLDS = tuple(("take", number) for number in range(5))


def search(workers, seed, study=STUDY):
    """Trials end in a random order, with a score that rises with width and a little with depth."""
    order, plan, running = random.Random(seed), Plan(study, Standing(), (), FOLDS), {}
    while plan.searching:
        job = next((job for job in plan.ready_jobs() if job.key not in running), None)
        if job and len(running) < workers:
            running[job.key], plan.standing.choices[job.key] = job, job.choice
            continue
        job = running.pop(order.choice(sorted(running)))
        curve = [score := job.settings.width / 100 + job.settings.layers / 50]
        while len(curve) < len(FOLDS) and not should_prune(study, plan.known_to(job), curve):
            curve.append(score)
        state = "complete" if len(curve) == len(FOLDS) else "pruned"
        plan.standing.outcomes[job.key] = Outcome(state, job.key, score, tuple(curve))
    return plan


def searching(**values):
    return load_study("lrt_tbpe_transformer", changes={"search": values, "trials": 12})


def test_the_search_is_the_same_for_any_number_of_workers():
    assert search(1, 0).history() == search(2, 1).history() == search(8, 2).history()


def test_it_starts_at_the_studys_own_settings_prunes_and_repeats_nothing():
    plan = search(2, 0)
    history = plan.history()
    assert history[0][0].choice == {"bars": 4, "layers": 4, "width": 64}
    assert len({job.settings for job, _ in history}) == 14
    assert any(outcome.state == "pruned" for _, outcome in history)
    best = plan.best_settings()
    assert (best.width, best.layers, best.steps) == (64, 4, STUDY.settings.steps)
    shares = importances(STUDY, history)
    assert shares["width"] > 0.7
    assert sum(shares.values()) == pytest.approx(1)


def ended(*curves, study=STUDY):
    """Trial `n` has `n + 1` layers."""
    return [
        (
            trial_job(study, n, {"bars": 4, "layers": n + 1, "width": 64}, FOLDS),
            Outcome("complete" if len(curve) == 3 else "pruned", "", curve[-1], curve),
        )
        for n, curve in enumerate(curves)
    ]


def test_pruning_compares_the_same_folds_and_waits_for_two():
    history = ended((0.9, 0.6, 0.7), (0.9, 0.7, 0.8))
    assert not should_prune(STUDY, history, [0.1])
    assert should_prune(STUDY, history, [0.95, 0.64])
    assert not should_prune(STUDY, history, [0.1, 0.66])
    assert not should_prune(STUDY, history[:1], [0.1, 0.1])


def test_an_easy_first_fold_does_not_make_a_setting_important():
    whole, pruned = (0.75, 0.75, 0.5), (0.75, 0.75)
    assert importances(STUDY, ended(whole, whole, pruned, pruned)) == {}
    assert importances(STUDY, ended(whole, whole, pruned, (0.75, 0.5)))["layers"] == 1


def test_ranges_give_new_valid_values_inside_them():
    study = searching(
        width={"low": 8, "high": 64},
        learning_rate={"low": 0.001, "high": 0.02, "log": True},
        dropout={"low": 0, "high": 0.3, "step": 0.1},
    )
    tried = [job.settings for job, _ in search(2, 0, study).history()]
    assert tried[0] == study.trial_settings({})
    assert all(8 <= own.width <= 64 and 0.001 <= own.learning_rate <= 0.02 for own in tried)
    assert len({own.learning_rate for own in tried}) == 12
    assert {own.dropout for own in tried} == {0, 0.1, 0.2, 0.3}


def test_listed_numbers_are_ordered_and_stored_as_themselves():
    study = searching(bars=[8, 2, 4], dropout=[0, 0.5], patience=[None, 2], tempo=[True, False])
    assert recorded(study) == {
        "bars": IntDistribution(2, 8),
        "dropout": FloatDistribution(0, 0.5),
        "patience": CategoricalDistribution([None, 2]),
        "tempo": CategoricalDistribution([True, False]),
    }
    space = SampledSpace(study)
    assert space.distributions["bars"] == IntDistribution(0, 2)
    assert [space.choice({"bars": rank})["bars"] for rank in range(3)] == [2, 4, 8]
