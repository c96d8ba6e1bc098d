"""A finished study's results: scored from its runs' predictions in MLflow, and kept there."""

import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from datamodules.corpus import Corpus
from datamodules.inspection.findings import inspect_corpus
from encoders.errors import InputError
from tune.definition.models import sweep_axis
from tune.planning.jobs import FOLD_SCORES, HELD_OUT, MODEL_FILE
from tune.planning.plan import Entry, Plan
from tune.scoring.intervals import Score
from tune.scoring.predictions import PREDICTIONS_FILE, Predictions, auc, has_converged
from tune.scoring.recommendation import recommend
from tune.scoring.series import log_series
from tune.storage.stores import Stores
from tune.storage.tracking import FORMAT_VERSION, RESULTS_FILE, RESULTS_TAG, TrackedRun

Scores = dict[str, Score]


def record_results(
    plan: Plan, corpus: Corpus, parent: TrackedRun, stores: Stores, lock: str
) -> dict[str, Any]:
    entries, yardsticks = plan.entries(), plan.yardsticks()
    scores = {entry.name: _score(entry, plan, stores) for entry in entries + yardsticks}
    scored = [entry for entry in entries if "test_f1" in scores[entry.name]]
    if not scored:
        reason = plan.standing.outcomes[entries[0].jobs[0].key].reason
        raise InputError(f"every run of {entries[0].name} failed: {reason}")
    first = scored[0].name
    results: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "study": plan.study.name,
        "description": plan.study.description,
        "data": corpus.name,
        "data_fingerprint": corpus.fingerprint,
        "caveat": corpus.caveat,
        "run_id": parent.id,
        "sweep": sweep_axis(plan.study),
        "results": [_row(e, plan, scores, first) | _network_facts(e, plan, stores) for e in scored],
        "baselines": [_row(e, plan, scores, first) for e in yardsticks if scores[e.name]],
        "claims": [
            claim.model_dump()
            | {"scores": _differences(scores.get(claim.model, {}), scores.get(claim.beats, {}))}
            for claim in plan.study.claims
        ],
        "trials": [
            {"choice": job.choice, "state": outcome.state, "validation_f1": outcome.f1}
            for job, outcome in plan.history()
            if job.choice
        ],
        "heats": [
            {"name": job.model, "steps": job.settings.steps, "validation_f1": outcome.f1}
            for job, outcome in plan.history()
            if job.model
        ],
        "findings": inspect_corpus(corpus),
        "trained_sources": sorted({corpus.tracks[index].source for index in corpus.split("train")}),
        "failed": {
            job.name: outcome.reason
            for job in plan.scoring_jobs()
            if (outcome := plan.standing.outcomes[job.key]).state == "failed"
        },
    }
    for row in results["results"] + results["baselines"]:
        row["test_auc_by_source"] = _auc_by_source(row["run_ids"], corpus, stores)
    results["recommendation"] = recommend(results) if plan.study.finalists else []
    with stores.locks.hold(f"{parent.id}/results", wait=True):
        _log(results, plan, parent)
        log_series(results, parent, lock)
    return results


def read_predictions(stores: Stores, run_id: str) -> Predictions:
    return Predictions.from_table(TrackedRun(stores.mlflow, run_id).read_json(PREDICTIONS_FILE))


def read_curve(stores: Stores, run_id: str, score: str = "validation_f1") -> np.ndarray:
    """A row of step and score for each validation."""
    history = stores.mlflow.get_metric_history(run_id, f"curve/{score}")
    return np.array(sorted((check.step, check.value) for check in history))


def _final_run_ids(entry: Entry, plan: Plan) -> list[str]:
    outcomes = [plan.standing.outcomes[job.key] for job in entry.jobs if not job.fold]
    return [outcome.run_id for outcome in outcomes if outcome.state == "complete"]


def _score(entry: Entry, plan: Plan, stores: Stores) -> Scores:
    seeds: dict[str, list[Predictions]] = defaultdict(list)
    for run_id in _final_run_ids(entry, plan):
        predictions = read_predictions(stores, run_id)
        seeds["validation_f1"].append(predictions.of_split("validation"))
        seeds["test_f1"].append(predictions.of_split("test"))
        seeds["test_track_f1"].append(predictions.of_split("test").by_track())
    folds = defaultdict(list)
    for job in entry.jobs:
        if job.fold:
            folds[job.fold[0], job.seed].append(plan.standing.outcomes[job.key])
    for (scheme, _), outcomes in folds.items():
        if all(outcome.state == "complete" for outcome in outcomes):
            parts = [read_predictions(stores, outcome.run_id) for outcome in outcomes]
            seeds[FOLD_SCORES[scheme]].append(Predictions.join(parts).of_split(HELD_OUT))
    scores = {name: Score.of(predictions) for name, predictions in seeds.items()}
    for name in ("validation", "test", "generator"):
        if (parts := seeds.get(f"{name}_f1", [])) and parts[0].has_auc:
            scores[f"{name}_auc"] = Score.of(parts, as_auc=True)
    return scores


def _auc_by_source(run_ids: list[str], corpus: Corpus, stores: Stores) -> dict[str, float]:
    """Each generator's test tracks against all of the other class's, as the mean over seeds."""
    source_of = {track.name: track.source for track in corpus.tracks}
    if len(corpus.classes) != 2 or not corpus.folds("generator"):
        return {}
    scores = defaultdict(list)
    for run_id in run_ids:
        tracks = read_predictions(stores, run_id).of_split("test").by_track()
        sources = np.array([source_of[name] for name in tracks.track])
        varied = max((0, 1), key=lambda label: len(set(sources[tracks.label == label])))
        for source in np.unique(sources[tracks.label == varied]).tolist() * tracks.has_auc:
            scores[source].append(auc(tracks.where((sources == source) | (tracks.label != varied))))
    return {source: float(np.mean(seeds)) for source, seeds in scores.items()}


def _differences(scores: Scores, others: Scores) -> dict[str, Any]:
    return {name: score.minus(others[name]) for name, score in scores.items() if name in others}


def _row(entry: Entry, plan: Plan, scores: dict[str, Scores], first: str) -> dict[str, Any]:
    own = scores[entry.name]
    return {
        "name": entry.name,
        "settings": {"bars": entry.settings.bars},
        "scores": {name: score.summary() for name, score in own.items()},
        "minus_first": _differences(own, scores[first]) if entry.name != first else {},
        "run_ids": _final_run_ids(entry, plan),
    }


def _network_facts(entry: Entry, plan: Plan, stores: Stores) -> dict[str, Any]:
    run_ids, settings = _final_run_ids(entry, plan), entry.settings
    runs = {run_id: stores.mlflow.get_run(run_id).data for run_id in run_ids}
    metrics = [run.metrics for run in runs.values()]
    converged = [
        has_converged(
            read_curve(stores, run_id), run.metrics["windows_trained"] / int(run.params["windows"])
        )
        for run_id, run in runs.items()
    ]
    return {
        "series": entry.series,
        "encoder": settings.encoder,
        "network": settings.network,
        "settings": settings.model_dump(exclude={"encoder", "network"}),
        "parameters": int(metrics[0]["parameters"]),
        "data_fraction": settings.data_fraction,
        "windows_trained": int(sum(run["windows_trained"] for run in metrics)),
        "training_seconds": round(sum(run["training_seconds"] for run in metrics), 1),
        "converged": sum(converged) > len(converged) / 2,
        # The first seed's, never the best's: picking one would flatter it.
        "model": str(_fetch_model(stores, plan.study.name, run_ids[0])),
    }


def _fetch_model(stores: Stores, study: str, run_id: str) -> Path:
    path = stores.places.out / "models" / study / f"{run_id}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(TrackedRun(stores.mlflow, run_id).read_artifact(MODEL_FILE))
    return path


def _log(results: dict[str, Any], plan: Plan, parent: TrackedRun) -> None:
    with parent.artifacts() as folder:
        (folder / RESULTS_FILE).write_text(json.dumps(results, indent=1))
        (folder / "study.json").write_text(plan.study.model_dump_json(indent=1), "utf-8")
    # Each command logs at a later step, so that MLflow shows the latest results.
    step = len(parent.client.get_metric_history(parent.id, "test_f1"))
    means = {name: score["mean"] for name, score in results["results"][0]["scores"].items()}
    parent.log(means, step, tags={RESULTS_TAG: time.time()})
