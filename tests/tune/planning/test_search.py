import random

from tune.definition.study_files import load_study
from tune.planning.jobs import Outcome, Standing
from tune.planning.plan import Plan
from tune.planning.search import Pruner

STUDY = load_study("lrt_transformer", changes={"trials": 14})


def search(workers, seed):
    """Trials end in a random order, with a score that rises with width and depth."""
    order, plan, running = random.Random(seed), Plan(STUDY, Standing()), {}
    while plan.searching:
        job = next((job for job in plan.ready_jobs() if job.key not in running), None)
        if job and len(running) < workers:
            running[job.key], plan.standing.choices[job.key] = job, job.choice
            continue
        job = running.pop(order.choice(sorted(running)))
        score = job.settings.width / 100 + job.settings.layers / 20
        pruner, curve = Pruner(STUDY, plan.known_to(job)), []
        while len(curve) < job.settings.checks and not (pruned := pruner.should_prune(score)):
            curve.append(score)
        state = "pruned" if pruned else "complete"
        plan.standing.outcomes[job.key] = Outcome(state, job.key, score, (*curve, score))
    return plan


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
