"""Running a study from start to end, or from wherever it was stopped."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from datamodules.corpus import Corpus
from datamodules.sources import load_corpus
from encoders.errors import InputError
from tune.definition.schema import Study
from tune.execution.assignment import Assignment
from tune.execution.pool import WorkerPool, default_worker_count
from tune.execution.progress import StudyProgress
from tune.planning.adapting import adapt, wanted_instrument
from tune.planning.cost import Estimator
from tune.planning.jobs import OUT_OF_MEMORY
from tune.planning.plan import Plan
from tune.planning.samples import Samples
from tune.report.writer import write_report
from tune.scoring.results import record_results
from tune.storage.ledger import Ledger
from tune.storage.recovery import close_all_dead
from tune.storage.stores import Places, Stores, store_errors
from tune.storage.tracking import PARENT_TAG, TrackedRun, experiment_ids, find_runs, open_parent
from tune.terminal import check_folder, note, note_skipped

LEDGER_SECONDS = 10  # how often to look for other machines' outcomes


def run_study(
    study: Study,
    data: str | Path | None = None,
    out: Path = Path("mlruns"),
    jobs: int | None = None,
    storage: str | None = None,
) -> dict[str, Any]:
    """Train whatever the study still lacks, and return its results."""
    check_folder(out, "--out")
    stores = Stores(Places.resolve(out, storage))
    workers = min(jobs or default_worker_count(), study.most_at_once)
    command_id = uuid.uuid4().hex
    with WorkerPool(workers) as pool:
        corpus = load_corpus(data, study.columns, wanted_instrument(study), study.task)
        _introduce(study, corpus)
        if storage and not stores.places.tracking_uri:
            note("Other machines can join only through a shared MLFLOW_TRACKING_URI.")
        samples = Samples(corpus)
        study = adapt(study, corpus, Estimator(samples))
        with store_errors(), _parent_run(stores, study, samples, command_id) as parent:
            ledger = Ledger(stores.optuna, study.name, parent.id)
            assignment = Assignment(study, corpus, stores.places, parent.id, command_id)
            _forget_lost_runs(assignment, ledger, parent)
            try:
                plan = _train(pool, assignment, ledger, Estimator(samples))
            finally:
                pool.stop()
            results = record_results(plan, corpus, parent, stores, command_id)
            return results | {"report": str(write_report(results, stores))}


@contextmanager
def _parent_run(
    stores: Stores, study: Study, samples: Samples, command_id: str
) -> Iterator[TrackedRun]:
    """The study's parent run, closed on the way out together with whatever died under it."""
    # This encodes a few tracks, so the workers also find the parser already compiled.
    identity = study.identity(samples.fingerprint(study))
    with stores.locks.hold(command_id):
        close_all_dead(stores)
        parent = open_parent(stores, study, samples.corpus, identity, lock=command_id)
        try:
            yield parent
        except BaseException as error:
            stopped = isinstance(error, KeyboardInterrupt)
            # The store itself may be what failed. Then the next command does the closing.
            with suppress(InputError), store_errors():
                close_all_dead(stores)
                parent.end("KILLED" if stopped else "FAILED")
            if stopped:
                note("Finished runs are kept: run the same command to go on.")
            raise
        close_all_dead(stores)
        parent.end()


def _forget_lost_runs(assignment: Assignment, ledger: Ledger, parent: TrackedRun) -> None:
    """Have runs done again that lacked memory, or that the results need and MLflow has lost."""
    for job, outcome in assignment.plan(ledger).history():
        if outcome.reason == OUT_OF_MEMORY:
            ledger.forget(job, outcome)
    plan, client = assignment.plan(ledger), parent.client
    kept = find_runs(client, experiment_ids(client), {PARENT_TAG: parent.id})
    kept_ids = {run.info.run_id for run in kept}
    for job in plan.scoring_jobs():
        ended = plan.standing.outcomes.get(job.key)
        if ended and (ended.reason == OUT_OF_MEMORY or ended.run_id not in kept_ids):
            ledger.forget(job, ended)


def _train(pool: WorkerPool, assignment: Assignment, ledger: Ledger, estimator: Estimator) -> Plan:
    plan = assignment.plan(ledger)
    if plan.done:
        note("Every run was done before.")
        return plan
    with StudyProgress(plan, estimator, pool.size) as progress:
        pool.assign(assignment)
        done, due = False, 0.0
        while not done:
            if pool.listen(seconds=1) or time.monotonic() > due:
                plan = assignment.plan(ledger)
                done, due = plan.done, time.monotonic() + LEDGER_SECONDS
                progress.show_outcomes(plan)
            progress.show_training(pool.training)
    return plan


def _introduce(study: Study, corpus: Corpus) -> None:
    sizes = " / ".join(str(len(tracks)) for tracks in corpus.splits().values())
    cached = f", {corpus.files_from_cache} read from the cache" * bool(corpus.files_from_cache)
    tracks = f"{len(corpus.tracks)} tracks ({sizes}) of {', '.join(corpus.classes)}"
    note(f"{study.name} on {corpus.name}: {tracks}{cached}.")
    for remark in corpus.remarks:
        note(remark)
    note_skipped(corpus.skipped, "the report lists them all")
