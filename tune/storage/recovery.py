"""Closing what a dead process left open, so that nothing stays RUNNING in Optuna or MLflow."""

from optuna.trial import TrialState

from tune.storage.ledger import Ledger, running_trials
from tune.storage.stores import Stores
from tune.storage.tracking import LOCK_TAG, STORAGE_TAG, experiment_ids, find_runs


def close_all_dead(stores: Stores) -> None:
    """In every study of this storage, since a killed one may never be resumed."""
    runs = find_runs(
        stores.mlflow, experiment_ids(stores.mlflow), {STORAGE_TAG: stores.storage_id}, "RUNNING"
    )
    locks = {run.data.tags[LOCK_TAG] for run in runs if LOCK_TAG in run.data.tags}
    for lock in locks | {facts["lock"] for facts in running_trials(stores.optuna).values()}:
        with stores.locks.hold(lock) as held:
            if held:
                close_dead(stores, lock)


def close_dead(stores: Stores, lock: str, ledger: Ledger | None = None) -> None:
    """Close the attempts made under `lock`. The caller holds it, so their process is gone."""
    client = stores.mlflow
    study_ids = list(ledger.study_ids.values()) if ledger else None
    trials = running_trials(stores.optuna, study_ids)
    dead = {trial_id: facts for trial_id, facts in trials.items() if facts["lock"] == lock}
    # A run can be FINISHED in MLflow and die before Optuna hears of it. It does not count either.
    uncounted = {facts["run_id"] for facts in dead.values()}
    for run in find_runs(client, experiment_ids(client), {LOCK_TAG: lock}):
        if run.info.status == "RUNNING" or run.info.run_id in uncounted:
            client.set_terminated(run.info.run_id, "KILLED")
    for trial_id in dead:
        stores.optuna.set_trial_state_values(trial_id, TrialState.FAIL)
