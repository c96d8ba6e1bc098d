"""A sweep's curves as MLflow runs, one per series, so that MLflow's own charts overlay them.

A chart's x axis is the step, so the step is the parameter count or the percentage of the data.
"""

from collections import defaultdict
from typing import Any

from tune.definition.schema import digest
from tune.storage.tracking import LOCK_TAG, TrackedRun, find_runs

_SERIES_OF_TAG = "groovetree.series_of"
_CONTENT_TAG = "groovetree.content"


def series_of(results: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Each series' entries, in order along the sweep's axis."""
    series = defaultdict(list)
    for entry in results["results"]:
        series[entry["series"]].append(entry)
    axis = results["sweep"]
    return {name: sorted(points, key=lambda point: point[axis]) for name, points in series.items()}


def log_series(results: dict[str, Any], parent: TrackedRun, lock: str) -> None:
    if not results["sweep"]:
        return
    client, by_fraction = parent.client, results["sweep"] == "data_fraction"
    series = series_of(results)
    content = {
        name: digest([name, [(point["run_ids"], point["scores"]) for point in points]])
        for name, points in series.items()
    }
    experiment_id, kept = client.get_run(parent.id).info.experiment_id, set()
    for old in find_runs(client, [experiment_id], {_SERIES_OF_TAG: parent.id}):
        if old.info.status == "FINISHED" and old.data.tags[_CONTENT_TAG] in content.values():
            kept.add(old.data.tags[_CONTENT_TAG])
        else:  # from before the study was extended
            client.delete_run(old.info.run_id)
    suffix = "_by_data_percent" if by_fraction else "_by_parameters"
    for name, points in series.items():
        if content[name] in kept:
            continue
        tags = {_SERIES_OF_TAG: parent.id, _CONTENT_TAG: content[name], LOCK_TAG: lock}
        # Not nested: MLflow's charts leave out the children of a folded parent.
        run = parent.start_child(name, tags | {"phase": "series", "model": name}, nested=False)
        for point in points:
            step = round(100 * point["data_fraction"]) if by_fraction else point["parameters"]
            run.log({f"{k}{suffix}": score["mean"] for k, score in point["scores"].items()}, step)
        run.end()
