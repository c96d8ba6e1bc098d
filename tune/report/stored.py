"""Finding finished studies' results in MLflow."""

from collections import defaultdict
from collections.abc import Sequence

from encoders.errors import InputError
from tune.report.tables import Results
from tune.storage.stores import Stores
from tune.storage.tracking import (
    FORMAT_VERSION,
    RESULTS_FILE,
    RESULTS_TAG,
    TrackedRun,
    experiment_ids,
    find_runs,
)


def stored_results(stores: Stores, wanted: Sequence[str]) -> list[Results]:
    """By a study's name, its latest on each corpus; or by a parent run's id. By default, all."""
    stores.places.require_mlflow_store()
    client = stores.mlflow
    parents = find_runs(client, experiment_ids(client), {"phase": "study"})
    finished = [run for run in parents if RESULTS_TAG in run.data.tags]
    finished.sort(key=lambda run: float(run.data.tags[RESULTS_TAG]))
    if not finished:
        raise InputError("no study here has finished; run its command again to finish it")
    latest: dict[str, dict[str, str]] = defaultdict(dict)
    for run in finished:
        latest[run.data.tags["study"]][run.data.tags["data_fingerprint"]] = run.info.run_id
    known = {name: list(by_data.values()) for name, by_data in latest.items()}
    known |= {run.info.run_id: [run.info.run_id] for run in finished}
    found = []
    for name in wanted or sorted(latest):
        if name not in known:
            raise InputError(
                f"no finished study is named '{name}'; use {', '.join(sorted(latest))}"
            )
        for run_id in known[name]:
            results = TrackedRun(client, run_id).read_json(RESULTS_FILE)
            if results["version"] > FORMAT_VERSION:
                raise InputError(f"{name} was run by a newer groovetree; upgrade to report on it")
            found.append(results)
    return found
