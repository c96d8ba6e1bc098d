"""Running a study from start to end, or from wherever it was stopped."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from datamodules.corpus import Corpus
from datamodules.loading.drum_map_file import interpretation_of
from datamodules.sources import load_corpus, with_vectors
from datamodules.splitting.splits import with_folds_over_all
from encoders.errors import InputError, UsageError
from encoders.settings import Instrument
from lightning_modules.plugins import loaded_sources
from tune.definition.schema import Study
from tune.execution.assignment import Assignment
from tune.execution.in_process import InProcess
from tune.execution.machine import default_worker_count, free_bytes
from tune.execution.pool import WorkerPool
from tune.execution.progress import StudyProgress
from tune.planning.adapting import adapt, wanted_instrument
from tune.planning.code_version import code_digest, plugin_digest
from tune.planning.cost import Estimator
from tune.planning.jobs import MODEL_FILE, OUT_OF_MEMORY, Job
from tune.planning.memory import worker_bytes
from tune.planning.plan import Plan
from tune.planning.samples import Samples
from tune.report.parent_run import log_report, log_results, log_series
from tune.report.writer import draw_report, write_report
from tune.scoring.recommendation import recommend
from tune.scoring.results import Results
from tune.scoring.scorer import Scorer
from tune.scoring.stored_runs import StoredRuns
from tune.storage.artifacts import DamagedArtifactError, model_copy, read_artifact
from tune.storage.ledger import Ledger
from tune.storage.recovery import close_all_dead
from tune.storage.stores import Places, Stores, store_errors
from tune.storage.tracking import PARENT_TAG, TrackedRun, experiment_ids, find_runs, open_parent
from tune.terminal import check_folder, note, note_skipped

COMMAND_BYTES = 0.3e9  # what this process still needs for the corpus and the report
LEDGER_SECONDS = 10  # how often to look for other machines' outcomes


def run_study(
    study: Study,
    data: str | Path | None = None,
    out: Path = Path("mlruns"),
    jobs: int | None = None,
    storage: str | None = None,
) -> tuple[Results, Path]:
    """Train whatever the study still lacks. Returns its results and its report's page."""
    check_folder(out, "--out")
    if jobs is not None and jobs < 0:
        raise UsageError("--jobs must be 0 or more")
    stores = Stores(Places.resolve(out, storage))
    free = free_bytes() - COMMAND_BYTES
    workers = min(default_worker_count(free=free) if jobs is None else jobs, study.most_at_once)
    command_id, plugins = uuid.uuid4().hex, loaded_sources()
    if workers and "__main__" in plugins:
        raise UsageError(
            "workers can't import an encoder or a network from a script or a notebook; move it to "
            "a file of its own and import that, or use jobs=0"
        )
    with WorkerPool(workers) if workers else InProcess() as pool:
        corpus = _corpus(study, data)
        _introduce(study, corpus)
        if storage and not stores.places.tracking_uri:
            note("Other machines can join only through a shared MLFLOW_TRACKING_URI.")
        estimator, code, runs = (
            Estimator(Samples(corpus)),
            code_digest() + plugin_digest(),
            StoredRuns(stores),
        )
        study, not_judged = adapt(study, corpus, estimator)
        if jobs is None:
            pool.shrink(default_worker_count(worker_bytes(study, estimator.samples), free))
        with (
            store_errors(stores.places),
            _parent_run(stores, study, corpus, code, command_id) as parent,
        ):
            ledger = Ledger(stores.optuna, study.name, parent.id)
            assignment = Assignment(
                study, corpus, stores.places, parent.id, command_id, code, plugins
            )
            _forget_lost_runs(assignment, ledger, runs)
            try:
                plan = _train(pool, assignment, ledger, estimator, runs)
            finally:
                pool.stop()
            results = Scorer(plan, corpus, runs).results(parent.id, not_judged)
            results.recommendation = recommend(results)
            with stores.locks.hold(f"{parent.id}/results", wait=True):
                log_results(stores, parent, study, results)
                log_series(results, parent, command_id)
                report = draw_report(results, runs)
                log_report(stores, parent, report)
                return results, write_report(results, report, stores.places.out)


def _corpus(study: Study, data: str | Path | None) -> Corpus:
    of_bands: Instrument = "all" if study.is_contest else "pitched"
    interpretation = interpretation_of(study.drum_map, study.keep_bars)
    corpus = load_corpus(
        data,
        columns=study.columns,
        instrument=wanted_instrument(study),
        of_bands=of_bands,
        interpretation=interpretation,
        task=study.task,
        other_styles=study.other_styles,
    )
    if study.vectors:
        tracks = with_vectors(corpus.tracks, study.vectors)
        corpus = replace(corpus, tracks=tracks, known_pairs=corpus.pairs)
    return with_folds_over_all(corpus, study.cv) if study.cv else corpus


def redraw_reports(out: Path, wanted: Sequence[str]) -> Iterator[Path | InputError]:
    """From what MLflow holds, without training. A damaged study does not hold up the others."""
    runs = StoredRuns(Stores(Places.resolve(out)))
    with store_errors(runs.stores.places):
        for parent in runs.finished_parents(wanted):
            try:
                results = runs.results(parent)
                runs.place_models(results)
                yield write_report(results, draw_report(results, runs), runs.stores.places.out)
            except InputError as error:
                yield InputError(f"{parent.info.run_name}: {error}")


def as_json(results: Results, report: Path) -> dict[str, Any]:
    return results.model_dump() | {"report": str(report)}


@contextmanager
def _parent_run(
    stores: Stores, study: Study, corpus: Corpus, code: str, command_id: str
) -> Iterator[TrackedRun]:
    """The study's parent run, closed on the way out together with whatever died under it."""
    with stores.locks.hold(command_id):
        close_all_dead(stores)
        parent = open_parent(stores, study, corpus, code, lock=command_id)
        try:
            yield parent
        except BaseException as error:
            stopped = isinstance(error, KeyboardInterrupt)
            # The store itself may be what failed. Then the next command does the closing.
            with suppress(InputError), store_errors(stores.places):
                close_all_dead(stores)
                parent.end("KILLED" if stopped else "FAILED")
            if stopped:
                note("Finished runs are kept: run the same command to go on.")
            raise
        close_all_dead(stores)
        parent.end()


def _forget_lost_runs(assignment: Assignment, ledger: Ledger, runs: StoredRuns) -> None:
    """Have runs done again that lacked memory, or that the results need and MLflow has lost."""
    for job, outcome in assignment.plan(ledger).history():
        if outcome.reason == OUT_OF_MEMORY:
            ledger.forget(job, outcome)
    plan, client = assignment.plan(ledger), runs.stores.mlflow
    kept = find_runs(client, experiment_ids(client), {PARENT_TAG: assignment.parent_id})
    kept_ids = {run.info.run_id for run in kept}
    for job in plan.scoring_jobs():
        if not (ended := plan.standing.outcomes.get(job.key)):
            continue
        if ended.reason == OUT_OF_MEMORY or ended.run_id not in kept_ids:
            ledger.forget(job, ended)
        elif ended.state == "complete" and not _has_its_files(job, ended.run_id, runs):
            note(f"A file of {job.name} is damaged or missing, so that run is trained again.")
            ledger.forget(job, ended)


def _has_its_files(job: Job, run_id: str, runs: StoredRuns) -> bool:
    try:
        runs.predictions(run_id)
        if job.phase == "final":
            read_artifact(runs.stores, runs.run(run_id), MODEL_FILE)
    except DamagedArtifactError:
        return False
    return True


def _train(
    pool: WorkerPool | InProcess,
    assignment: Assignment,
    ledger: Ledger,
    estimator: Estimator,
    runs: StoredRuns,
) -> Plan:
    plan = assignment.plan(ledger)
    if plan.done:
        note("Every run was done before.")
        return plan
    with StudyProgress(plan, estimator, pool.size) as progress:
        pool.assign(assignment)
        done, due, has_model = False, 0.0, not plan.study.is_contest
        while not done:
            if pool.listen(seconds=1) or time.monotonic() > due:
                plan = assignment.plan(ledger)
                done, due = plan.done, time.monotonic() + LEDGER_SECONDS
                progress.show_outcomes(plan)
                has_model = has_model or _offer_first_model(plan, runs)
            progress.show_training(pool.training)
    return plan


def _offer_first_model(plan: Plan, runs: StoredRuns) -> bool:
    for job in plan.scoring_jobs():
        outcome = plan.standing.outcomes.get(job.key)
        if outcome and outcome.state == "complete" and not job.yardstick:
            path = model_copy(runs.stores, runs.run(outcome.run_id), plan.study.name)
            note(f"A first model, {job.model}, can be used already: {path}")
            return True
    return False


def _introduce(study: Study, corpus: Corpus) -> None:
    sizes = " / ".join(str(len(tracks)) for tracks in corpus.splits().values())
    cached = f", {corpus.files_from_cache} read from the cache" if corpus.files_from_cache else ""
    split = "" if study.cv else f" ({sizes})"
    having = "of" if corpus.target.is_exclusive else "with"
    tracks = f"{len(corpus.tracks)} tracks{split} {having} {', '.join(corpus.classes)}"
    note(f"{study.name} on {corpus.name}: {tracks}{cached}.")
    for remark in corpus.remarks:
        note(remark)
    note_skipped(corpus.skipped, "the report lists them all")
