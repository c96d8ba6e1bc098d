"""Optuna's sampler and pruner, made repeatable.

Trial `n` is sampled and pruned from its own seed and from trials `0` to `n - parallel_trials`
alone. What it does therefore depends neither on the number of workers nor on any restart.
"""

from collections.abc import Sequence
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import TrialState, create_trial

from tune.definition.schema import Study
from tune.planning.jobs import Job, Outcome

RANDOM_TRIALS = 5
TRIALS_BEFORE_PRUNING = 3
UNPRUNED_SHARE = 0.3
FIRST_SEED = 1_000_000  # apart from the final runs' seeds

_GUIDED_DRAWS, _ALL_DRAWS = 5, 100

History = Sequence[tuple[Job, Outcome]]


def distributions(study: Study) -> dict[str, BaseDistribution]:
    return {name: CategoricalDistribution(values) for name, values in sorted(study.search.items())}


def trial_key(number: int) -> str:
    return f"trial-{number}"


def trial_job(study: Study, number: int, choice: dict[str, Any]) -> Job:
    settings = study.trial_settings(choice)
    name = ", ".join([f"trial {number}", *(f"{key} {choice[key]}" for key in sorted(choice))])
    return Job("search", trial_key(number), name, settings, FIRST_SEED + number, choice)


def choose(study: Study, history: History, taken: list[dict[str, Any]]) -> dict[str, Any]:
    """The next trial's choice: first the study's own settings, then ones not yet `taken`."""
    own = {name: getattr(study.settings, name) for name in study.search}
    if not taken and all(own[name] in values for name, values in study.search.items()):
        return own
    for draw in range(_ALL_DRAWS):
        seed = len(taken) * _ALL_DRAWS + draw
        sampler = (
            optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)
            if draw < _GUIDED_DRAWS
            else optuna.samplers.RandomSampler(seed)
        )
        past = _replay(study, history if draw < _GUIDED_DRAWS else [], sampler=sampler)
        choice = past.ask(distributions(study)).params
        if choice not in taken:
            break
    return choice


class Pruner:
    """Stops a trial whose best F1 so far is under the earlier trials' median at the same check."""

    def __init__(self, study: Study, history: History) -> None:
        median = optuna.pruners.MedianPruner(
            TRIALS_BEFORE_PRUNING, round(UNPRUNED_SHARE * study.trial_settings({}).checks)
        )
        self._trial = _replay(study, history, pruner=median).ask()
        self._checks = 0

    def should_prune(self, validation_f1: float) -> bool:
        self._trial.report(validation_f1, self._checks)
        self._checks += 1
        return self._trial.should_prune()


def _replay(study: Study, history: History, **parts: Any) -> optuna.Study:
    past = optuna.create_study(direction="maximize", **parts)
    for job, outcome in history:
        if outcome.state != "failed":
            trial = create_trial(
                state=TrialState[outcome.state.upper()],
                value=outcome.f1,
                params=job.choice,
                distributions=distributions(study),
                intermediate_values=dict(enumerate(outcome.curve)),
            )
            past.add_trial(trial)
    return past
