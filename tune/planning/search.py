"""Optuna's sampler, pruner and importances, made repeatable.

Trial `n` is sampled and pruned from its own seed and from trials `0` to `n - parallel_trials`
alone. What it does therefore depends neither on the number of workers nor on any restart.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import optuna
from optuna.trial import TrialState, create_trial
from pydantic import ValidationError

from datamodules.corpus import Fold
from tune.definition.schema import Study, combinations
from tune.planning.distributions import SampledSpace
from tune.planning.jobs import Job, Outcome

RANDOM_TRIALS = 5
TRIALS_BEFORE_PRUNING = 2
FOLDS_BEFORE_PRUNING = 2  # one fold's few tracks would prune by chance
FEWEST_FOR_IMPORTANCE = 4
FIRST_SEED = 1_000_000  # apart from the final runs' seeds

_GUIDED_DRAWS, _ALL_DRAWS = 5, 100

type History = Sequence[tuple[Job, Outcome]]


def trial_key(number: int) -> str:
    return f"trial-{number}"


def trial_job(study: Study, number: int, choice: dict[str, Any], folds: tuple[Fold, ...]) -> Job:
    settings = study.trial_settings(choice)
    name = ", ".join([f"trial {number}", *(f"{key} {choice[key]}" for key in sorted(choice))])
    seed = FIRST_SEED + number
    return Job("search", trial_key(number), name, settings, seed, choice, folds=folds)


def choose(study: Study, history: History, taken: list[dict[str, Any]]) -> dict[str, Any]:
    """The next trial's choice: first the study's own settings, then ones not yet `taken`."""
    own = {name: getattr(study.settings, name) for name in study.search}
    if not taken and all(own[name] in values for name, values in study.search.items()):
        return own
    space, choice = SampledSpace(study), None
    for draw in range(_ALL_DRAWS):
        seed = len(taken) * _ALL_DRAWS + draw
        sampler = (
            optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)
            if draw < _GUIDED_DRAWS
            else optuna.samplers.RandomSampler(seed)
        )
        past = _replay(study, history if draw < _GUIDED_DRAWS else [], sampler=sampler)
        drawn = space.choice(past.ask(space.distributions).params)
        if _is_valid(study, drawn):
            choice = drawn
            if choice not in taken:
                break
    return choice or combinations(study.landmarks)[0]


def _is_valid(study: Study, choice: dict[str, Any]) -> bool:
    """Inside a range there may be a width that the heads don't divide."""
    try:
        study.trial_settings(choice)
    except ValidationError:
        return False
    return True


def should_prune(study: Study, history: History, curve: Sequence[float]) -> bool:
    """Whether the score on the folds so far is under the complete trials' median on them."""
    median = optuna.pruners.MedianPruner(TRIALS_BEFORE_PRUNING, FOLDS_BEFORE_PRUNING - 1)
    trial = _replay(study, history, pruner=median).ask()
    # Only the latest: Optuna goes by a trial's best report, and some folds are easier than others.
    trial.report(curve[-1], len(curve) - 1)
    return trial.should_prune()


def importances(study: Study, history: History) -> dict[str, float]:
    """Each setting's share of the variance in the scores, by fANOVA. Empty if none can be told.

    A pruned trial is taken to stay as far behind the complete ones as it was on its folds.
    """
    complete = [outcome.curve for _, outcome in history if outcome.state == "complete"]
    usual = list(map(fmean, zip(*complete, strict=True)))
    scored = [
        (
            job,
            replace(own, state="complete", score=own.score + usual[-1] - usual[len(own.curve) - 1]),
        )
        for job, own in history
        if own.curve and own.score is not None
    ]
    differ = (
        len({own.score for _, own in scored}) > 1 and len({job.settings for job, _ in scored}) > 1
    )
    if len(scored) < FEWEST_FOR_IMPORTANCE or not differ:
        return {}
    evaluator = optuna.importance.FanovaImportanceEvaluator(seed=0)
    shares = optuna.importance.get_param_importances(_replay(study, scored), evaluator=evaluator)
    return {name: float(share) for name, share in shares.items()}


def _replay(study: Study, history: History, **parts: Any) -> optuna.Study:
    past, space = optuna.create_study(direction="maximize", **parts), SampledSpace(study)
    for job, outcome in history:
        if outcome.state != "failed":
            trial = create_trial(
                state=TrialState[outcome.state.upper()],
                value=outcome.score,
                params=space.params(job.choice),
                distributions=space.distributions,
                intermediate_values=dict(enumerate(outcome.curve)),
            )
            past.add_trial(trial)
    return past
