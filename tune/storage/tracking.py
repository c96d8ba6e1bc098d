"""A study in MLflow: an experiment by its name, a parent run, and a child per training run."""

import json
import platform
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

from datamodules.corpus import Corpus
from tune.definition.schema import Study
from tune.storage.stores import Stores

FORMAT_VERSION = 1
LIBRARIES = (
    "groovetree",
    "torch",
    "lightning",
    "optuna",
    "mlflow",
    "numpy",
    "numba",
    "symusic",
    "miditok",
    "scikit-learn",
)

PARENT_TAG = "mlflow.parentRunId"
IDENTITY_TAG = "groovetree.identity"
LOCK_TAG = "groovetree.lock"
STORAGE_TAG = "groovetree.storage"
RESULTS_TAG = "groovetree.results_at"
RESULTS_FILE = "results.json"


class TrackedRun:
    """One MLflow run, written in batches."""

    def __init__(self, client: MlflowClient, run_id: str) -> None:
        self.client, self.id = client, run_id

    def log(
        self,
        metrics: Mapping[str, float] | None = None,
        step: int = 0,
        params: Mapping[str, object] | None = None,
        tags: Mapping[str, object] | None = None,
    ) -> None:
        now = int(time.time() * 1000)
        self.client.log_batch(
            self.id,
            [Metric(name, float(value), now, step) for name, value in (metrics or {}).items()],
            [Param(name, str(value)) for name, value in (params or {}).items()],
            [RunTag(name, str(value)) for name, value in (tags or {}).items()],
        )

    @contextmanager
    def artifacts(self) -> Iterator[Path]:
        """A folder whose files become the run's artifacts."""
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
            self.client.log_artifacts(self.id, folder)

    def artifact_names(self) -> list[str]:
        """None if there is no such run."""
        try:
            return [file.path for file in self.client.list_artifacts(self.id)]
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return []

    @contextmanager
    def downloaded(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(self.client.download_artifacts(self.id, name, folder))

    def read_artifact(self, name: str) -> bytes:
        with self.downloaded(name) as path:
            return path.read_bytes()

    def read_json(self, name: str) -> Any:
        return json.loads(self.read_artifact(name))

    def end(self, status: str = "FINISHED") -> None:
        self.client.set_terminated(self.id, status)

    def start_child(self, name: str, tags: Mapping[str, str], nested: bool = True) -> "TrackedRun":
        parent = self.client.get_run(self.id)
        own = {IDENTITY_TAG, "mlflow.runName", "mlflow.note.content", LOCK_TAG, RESULTS_TAG}
        inherited = {name: value for name, value in parent.data.tags.items() if name not in own}
        tags = {**inherited, **version_tags(), **({PARENT_TAG: self.id} if nested else {}), **tags}
        run = self.client.create_run(parent.info.experiment_id, tags=dict(tags), run_name=name)
        return TrackedRun(self.client, run.info.run_id)


def open_parent(
    stores: Stores, study: Study, corpus: Corpus, identity: str, lock: str
) -> TrackedRun:
    """The parent run with this identity: the one there is, or a new one."""
    client = stores.mlflow
    tags = {
        IDENTITY_TAG: identity,
        LOCK_TAG: lock,
        STORAGE_TAG: stores.storage_id,
        "groovetree.format": str(FORMAT_VERSION),
        "mlflow.note.content": f"{study.description} Data: {corpus.name}.".strip(),
        "study": study.name,
        "phase": "study",
        "data": corpus.name,
        "data_fingerprint": corpus.fingerprint,
        **version_tags(),
    }
    with stores.locks.hold("parents", wait=True):
        experiment_id = _experiment(stores, study.name)
        same = {IDENTITY_TAG: identity, STORAGE_TAG: stores.storage_id}
        if found := find_runs(client, [experiment_id], same):
            parent = TrackedRun(client, found[0].info.run_id)
            parent.log(tags=tags)
            client.update_run(parent.id, "RUNNING")
            return parent
        run = client.create_run(experiment_id, tags=tags, run_name=f"{study.name} on {corpus.name}")
        return TrackedRun(client, run.info.run_id)


def find_runs(
    client: MlflowClient, experiment_ids: list[str], tags: Mapping[str, str], status: str = ""
) -> list[Run]:
    """Runs that are not deleted, newest first. The values are ours, never a user's text."""
    conditions = [f"tags.`{name}` = '{value}'" for name, value in tags.items()]
    query = " and ".join(conditions + [f"attributes.status = '{status}'"] * bool(status))
    runs: list[Run] = []
    token = None
    while experiment_ids:
        page = client.search_runs(experiment_ids, query, page_token=token)
        runs.extend(page)
        if not (token := page.token):
            break
    return runs


def experiment_ids(client: MlflowClient) -> list[str]:
    return [experiment.experiment_id for experiment in client.search_experiments()]


def version_tags() -> dict[str, str]:
    versions = {name: version(name) for name in LIBRARIES} | {"python": platform.python_version()}
    return {f"version.{name}": number for name, number in versions.items()}


def _experiment(stores: Stores, name: str) -> str:
    client = stores.mlflow
    experiment = client.get_experiment_by_name(name)
    if experiment and experiment.lifecycle_stage == "active":
        return experiment.experiment_id
    if experiment:  # deleted in the UI: it stays in the bin, but gives up its name
        old = experiment.experiment_id
        client.restore_experiment(old)
        client.rename_experiment(old, f"{name} (deleted {old})")
        client.delete_experiment(old)
    places = stores.places
    location = None if places.has_mlflow_server else (places.out / "artifacts").as_uri()
    tags = {"mlflow.experimentKind": "custom_model_development"}
    return client.create_experiment(name, location, tags)
