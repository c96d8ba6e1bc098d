"""A study's results in MLflow: on its parent run, and for a sweep as one run per series."""

import html
import re
import time
from collections.abc import Mapping

from tune.definition.schema import Study, digest
from tune.report.logged_model import log_winner
from tune.scoring.recommendation import conclusion
from tune.scoring.results import Results
from tune.storage.artifacts import write_artifacts
from tune.storage.stores import Stores
from tune.storage.tracking import (
    LOCK_TAG,
    NOTE_TAG,
    RESULTS_FILE,
    RESULTS_TAG,
    TrackedRun,
    find_runs,
)

MAX_TAG_LENGTH = 4000
_SERIES_OF_TAG = "groovetree.series_of"
_CONTENT_TAG = "groovetree.content"


def log_results(stores: Stores, parent: TrackedRun, study: Study, results: Results) -> None:
    """The parent run has the chosen model itself, and its scores and settings."""
    model_id = log_winner(stores, results)
    results.logged_model = f"models:/{model_id}"
    stored = {RESULTS_FILE: results, "study.json": study}
    files = {name: content.model_dump_json(indent=1).encode() for name, content in stored.items()}
    write_artifacts(stores, parent.id, files)
    first = results.first
    # Tags and not parameters, which could not change when more trials or seeds pick another model.
    shown = dict.fromkeys(["encoder", "network", *results.varied_settings])
    tags = {f"chosen.{name}": first.all_settings[name] for name in shown if first.uses(name)}
    note = "\n\n".join(map(_as_markdown, [*conclusion(results), study.description]))
    tags |= {"model": first.name, NOTE_TAG: note[:MAX_TAG_LENGTH], RESULTS_TAG: time.time()}
    # Each command logs at a later step, so that MLflow shows the latest results.
    step = len(parent.client.get_metric_history(parent.id, "parameters"))
    means = {name: score.mean for name, score in first.scores.items()}
    parent.log(means | {"parameters": first.parameters}, step, tags=tags, model_id=model_id)


def log_report(stores: Stores, parent: TrackedRun, files: Mapping[str, bytes]) -> None:
    write_artifacts(stores, parent.id, {f"report/{name}": own for name, own in files.items()})


def log_series(results: Results, parent: TrackedRun, lock: str) -> None:
    """MLflow's charts overlay runs by step, so the step is the size or the percentage of data."""
    if not results.sweep:
        return
    client, by_fraction = parent.client, results.sweep == "data_fraction"
    content = {
        name: digest([name, [point.model_dump(include={"run_ids", "scores"}) for point in points]])
        for name, points in results.series.items()
    }
    experiment_id, kept = client.get_run(parent.id).info.experiment_id, set()
    for old in find_runs(client, [experiment_id], {_SERIES_OF_TAG: parent.id}):
        if old.info.status == "FINISHED" and old.data.tags[_CONTENT_TAG] in content.values():
            kept.add(old.data.tags[_CONTENT_TAG])
        else:  # from before the study was extended
            client.delete_run(old.info.run_id)
    suffix = "_by_data_percent" if by_fraction else "_by_parameters"
    for name, points in results.series.items():
        if content[name] in kept:
            continue
        tags = {_SERIES_OF_TAG: parent.id, _CONTENT_TAG: content[name], LOCK_TAG: lock}
        # Not nested: MLflow's charts leave out the children of a folded parent.
        run = parent.start_child(name, tags | {"phase": "series", "model": name}, nested=False)
        for point in points:
            step = round(100 * point.data_fraction) if by_fraction else point.parameters
            run.log({f"{key}{suffix}": score.mean for key, score in point.scores.items()}, step)
        run.end()


def _as_markdown(text: str) -> str:
    return re.sub(r"([\\*`\[\]])", r"\\\1", html.escape(text, quote=False))
