"""A study's attempts and outcomes in Optuna's storage, which has the last word on what is done."""

from contextlib import suppress
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.exceptions import DuplicatedStudyError, UpdateFinishedTrialError
from optuna.storages import RDBStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState, create_trial

from tune.planning.jobs import PHASES, Job, Outcome, Standing

PREFIX = "groovetree-1"  # with the version of the names and attributes used here
_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}


class Ledger:
    """One Optuna study per phase, named after the study and its parent run in MLflow."""

    def __init__(self, storage: RDBStorage, study_name: str, parent_id: str) -> None:
        self.storage = storage
        self.study_ids = {}
        for phase in PHASES:
            name = f"{PREFIX}/{study_name}/{parent_id}/{phase}"
            try:
                self.study_ids[phase] = storage.get_study_id_from_name(name)
            except KeyError:
                with suppress(DuplicatedStudyError):
                    storage.create_new_study([StudyDirection.MAXIMIZE], name)
                self.study_ids[phase] = storage.get_study_id_from_name(name)

    def standing(self) -> Standing:
        standing = Standing()
        for study_id in self.study_ids.values():
            forgotten = self.storage.get_study_user_attrs(study_id)
            for trial in self.storage.get_all_trials(study_id, deepcopy=False):
                facts = trial.user_attrs
                standing.choices[facts["job"]] = trial.params
                if trial.state == TrialState.RUNNING or facts["run_id"] in forgotten:
                    continue
                if trial.state == TrialState.FAIL and "reason" not in facts:
                    standing.deaths[facts["job"], facts["command"]] += 1
                else:
                    standing.outcomes[facts["job"]] = _outcome(trial)
        return standing

    def start(
        self, job: Job, space: dict[str, BaseDistribution], run_id: str, lock: str, command: str
    ) -> int:
        trial = create_trial(
            state=TrialState.RUNNING,
            params=job.choice,
            distributions={name: space[name] for name in job.choice},
            user_attrs={"job": job.key, "run_id": run_id, "lock": lock, "command": command},
        )
        return self.storage.create_new_trial(self.study_ids[job.phase], trial)

    def end(self, trial_id: int, outcome: Outcome) -> bool:
        """False if the attempt had been given up for dead, and so does not count."""
        try:
            for step, score in enumerate(outcome.curve):
                self.storage.set_trial_intermediate_value(trial_id, step, score)
            if outcome.reason:
                self.storage.set_trial_user_attr(trial_id, "reason", outcome.reason)
            values = None if outcome.score is None else [outcome.score]
            return self.storage.set_trial_state_values(trial_id, _STATES[outcome.state], values)
        except UpdateFinishedTrialError:
            return False

    def forget(self, job: Job, outcome: Outcome) -> None:
        """Have a job run again. Optuna keeps finished trials as they are, so the study notes it."""
        self.storage.set_study_user_attr(self.study_ids[job.phase], outcome.run_id, "forgotten")


def running_trials(storage: RDBStorage, study_ids: list[int] | None = None) -> dict[int, Any]:
    """Each RUNNING trial's attributes by its id, in all of our studies unless some are named."""
    if study_ids is None:
        names = [study.study_name for study in storage.get_all_studies()]
        study_ids = [storage.get_study_id_from_name(n) for n in names if n.startswith(f"{PREFIX}/")]
    return {
        storage.get_trial_id_from_study_id_trial_number(study_id, trial.number): trial.user_attrs
        for study_id in study_ids
        for trial in storage.get_all_trials(study_id, deepcopy=False, states=[TrialState.RUNNING])
    }


def _outcome(trial: FrozenTrial) -> Outcome:
    state: Any = next(name for name, state in _STATES.items() if state == trial.state)
    curve = tuple(value for _, value in sorted(trial.intermediate_values.items()))
    facts = trial.user_attrs
    return Outcome(state, facts["run_id"], trial.value, curve, facts.get("reason", ""))
