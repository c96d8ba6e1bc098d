"""A finished study's results: gathered from its runs in MLflow, and kept with its parent run."""

import json
import statistics
from pathlib import Path
from typing import Any

from datamodules.corpus import Corpus
from encoders.errors import InputError
from tune.jobs import MODEL_FILE
from tune.plan import Entry, Plan
from tune.stores import Stores
from tune.tracking import FORMAT_VERSION, TrackedRun

RESULTS_FILE = "results.json"
SCORES = ("validation_f1", "test_f1", "test_track_f1")


def record_results(
    plan: Plan, corpus: Corpus, parent: TrackedRun, stores: Stores
) -> dict[str, Any]:
    entries = [_result(entry, plan, stores) for entry in plan.entries()]
    results = {
        "version": FORMAT_VERSION,
        "study": plan.study.name,
        "data": corpus.name,
        "data_fingerprint": corpus.fingerprint,
        "run_id": parent.id,
        "results": entries,
    }
    # Each command logs at a later step, so that MLflow shows the latest results.
    step = len(parent.client.get_metric_history(parent.id, SCORES[0]))
    parent.log({name: score["mean"] for name, score in entries[0]["scores"].items()}, step)
    with parent.artifacts() as folder:
        (folder / RESULTS_FILE).write_text(json.dumps(results, indent=1))
        (folder / "study.json").write_text(plan.study.model_dump_json(indent=1))
    return results


def _result(entry: Entry, plan: Plan, stores: Stores) -> dict[str, Any]:
    outcomes = [plan.standing.outcomes[job.key] for job in entry.jobs]
    run_ids = [outcome.run_id for outcome in outcomes if outcome.state == "complete"]
    if not run_ids:
        raise InputError(f"every run of {entry.name} failed: {outcomes[0].reason}")
    metrics = [stores.mlflow.get_run(run_id).data.metrics for run_id in run_ids]
    return {
        "encoder": entry.settings.encoder,
        "network": entry.settings.network,
        "settings": entry.settings.model_dump(exclude={"encoder", "network"}),
        "parameters": int(metrics[0]["parameters"]),
        "data_fraction": entry.settings.data_fraction,
        "windows_trained": int(sum(run["windows_trained"] for run in metrics)),
        # The first seed's, never the best's: picking one would flatter it.
        "model": str(_fetch_model(stores, plan.study.name, run_ids[0])),
        "scores": {name: _summary([run[name] for run in metrics]) for name in SCORES},
        "run_ids": run_ids,
    }


def _summary(values: list[float]) -> dict[str, float]:
    deviation = statistics.stdev(values) if len(values) > 1 else 0.0
    return {"mean": statistics.fmean(values), "std": deviation, "runs": len(values)}


def _fetch_model(stores: Stores, study: str, run_id: str) -> Path:
    path = stores.places.out / "models" / study / f"{run_id}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(TrackedRun(stores.mlflow, run_id).read_artifact(MODEL_FILE))
    return path
