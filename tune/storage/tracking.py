"""A study in MLflow: an experiment by its name, a parent run, and a child per training run."""

import json
import platform
import time
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

from datamodules.corpus import Corpus
from tune.definition.schema import Study
from tune.planning.code_version import commit
from tune.storage.databases import FORMAT_TAG
from tune.storage.stores import Stores

FORMAT_VERSION = 3
LIBRARIES = (
    *("groovetree", "torch", "lightning", "optuna", "mlflow"),
    *("numpy", "numba", "symusic", "miditok", "scikit-learn"),
)

PARENT_TAG = "mlflow.parentRunId"
COMMIT_TAG = "mlflow.source.git.commit"
NOTE_TAG = "mlflow.note.content"
CODE_TAG = "groovetree.code"
IDENTITY_TAG = "groovetree.identity"
LOCK_TAG = "groovetree.lock"
STORAGE_TAG = "groovetree.storage"
RESULTS_TAG = "groovetree.results_at"
RESULTS_FILE = "results.json"
_INHERITED_TAGS = (FORMAT_TAG, CODE_TAG, STORAGE_TAG, "study", "data", "data_fingerprint")


class TrackedRun:
    """One MLflow run, written in batches."""

    def __init__(self, client: MlflowClient, run_id: str) -> None:
        self.client = client
        self.id = run_id

    def log(
        self,
        metrics: Mapping[str, float] | None = None,
        step: int = 0,
        params: Mapping[str, object] | None = None,
        tags: Mapping[str, object] | None = None,
        model_id: str | None = None,
    ) -> None:
        now = int(time.time() * 1000)
        self.client.log_batch(
            self.id,
            [
                Metric(name, float(value), now, step, model_id)
                for name, value in (metrics or {}).items()
            ],
            [Param(name, str(value)) for name, value in (params or {}).items()],
            [RunTag(name, str(value)) for name, value in (tags or {}).items()],
        )

    def end(self, status: str = "FINISHED") -> None:
        self.client.set_terminated(self.id, status)

    def start_child(self, name: str, tags: Mapping[str, str], nested: bool = True) -> TrackedRun:
        parent = self.client.get_run(self.id)
        inherited = {name: parent.data.tags[name] for name in _INHERITED_TAGS}
        tags = {**inherited, **version_tags(), **({PARENT_TAG: self.id} if nested else {}), **tags}
        run = self.client.create_run(parent.info.experiment_id, tags=dict(tags), run_name=name)
        if parent.inputs:
            self.client.log_inputs(run.info.run_id, parent.inputs.dataset_inputs)
        return TrackedRun(self.client, run.info.run_id)


def open_parent(stores: Stores, study: Study, corpus: Corpus, code: str, lock: str) -> TrackedRun:
    """The parent run of these settings, this data and this code: the one there is, or a new one."""
    client = stores.mlflow
    same = {IDENTITY_TAG: study.identity(corpus.fingerprint, code), STORAGE_TAG: stores.storage_id}
    tags = {
        **same,
        LOCK_TAG: lock,
        CODE_TAG: code,
        FORMAT_TAG: str(FORMAT_VERSION),
        "study": study.name,
        "phase": "study",
        "data": corpus.name,
        "data_fingerprint": corpus.fingerprint,
        **version_tags(),
    }
    with stores.locks.hold("parents", wait=True):
        experiment_id = _experiment(stores, study.name)
        if found := find_runs(client, [experiment_id], same):
            parent = TrackedRun(client, found[0].info.run_id)
            parent.log(tags=tags)
            client.update_run(parent.id, "RUNNING")
        else:
            name = f"{study.name} on {corpus.name}"
            run = client.create_run(experiment_id, tags=tags, run_name=name)
            parent = TrackedRun(client, run.info.run_id)
        client.log_inputs(parent.id, [_dataset(corpus)])
        return parent


def find_run(client: MlflowClient, run_id: str) -> Run | None:
    try:
        return client.get_run(run_id)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def find_runs(
    client: MlflowClient, experiment_ids: list[str], tags: Mapping[str, str], status: str = ""
) -> list[Run]:
    """Runs that are not deleted, newest first. The values are ours, never a user's text."""
    conditions = [f"tags.`{name}` = '{value}'" for name, value in tags.items()]
    if status:
        conditions.append(f"attributes.status = '{status}'")
    runs: list[Run] = []
    token = None
    while experiment_ids:
        page = client.search_runs(experiment_ids, " and ".join(conditions), page_token=token)
        runs.extend(page)
        if not (token := page.token):
            break
    return runs


def experiment_ids(client: MlflowClient) -> list[str]:
    found, token = [], None
    while True:
        page = client.search_experiments(page_token=token)
        found += [experiment.experiment_id for experiment in page]
        if not (token := page.token):
            return found


@cache
def version_tags() -> dict[str, str]:
    versions = {name: version(name) for name in LIBRARIES} | {"python": platform.python_version()}
    tags = {f"version.{name}": number for name, number in versions.items()}
    return tags | ({COMMIT_TAG: found} if (found := commit()) else {})


def _dataset(corpus: Corpus) -> DatasetInput:
    """By its name and content. Its path would mean nothing on another machine."""
    name = corpus.name[:200]
    sizes = {split: len(tracks) for split, tracks in corpus.splits().items()}
    profile = {"num_rows": len(corpus.tracks), **sizes, "classes": len(corpus.classes)}
    source = json.dumps({"uri": name})
    return DatasetInput(
        Dataset(name, corpus.fingerprint, "local", source, None, json.dumps(profile))
    )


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
    location = None if places.has_mlflow_server else places.artifacts.as_uri()
    tags = {"mlflow.experimentKind": "custom_model_development", FORMAT_TAG: str(FORMAT_VERSION)}
    return client.create_experiment(name, location, tags)
