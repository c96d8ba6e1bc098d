"""A run's files. Each is checked against the checksum that was logged with it."""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import safetensors
from mlflow.entities import Run
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from encoders.errors import InputError
from tune.planning.jobs import MODEL_FILE
from tune.storage.stores import Stores

_CHECKSUM_TAG = "groovetree.sha256.{}"


class DamagedArtifactError(InputError):
    def __init__(self, run_id: str, name: str) -> None:
        super().__init__(
            f"{name} of run {run_id} is damaged or missing; restore the study's artifacts folder "
            "from a backup, or run its command again, which trains what it needs"
        )


def write_artifacts(stores: Stores, run_id: str, files: Mapping[str, bytes]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        _repository(stores, run_id).log_artifacts(folder)


def seal(stores: Stores, run_id: str, name: str) -> None:
    """Log the checksum of a file that will not be written again."""
    checksum = hashlib.sha256(_fetch(stores, run_id, name) or b"").hexdigest()
    stores.mlflow.set_tag(run_id, _CHECKSUM_TAG.format(name), checksum)


def read_artifact(stores: Stores, run: Run, name: str) -> bytes:
    content = _fetch(stores, run.info.run_id, name)
    if content is None or not _is_whole(content, run, name):
        raise DamagedArtifactError(run.info.run_id, name)
    return content


def model_copy(stores: Stores, run: Run, study: str) -> Path:
    """The path of a run's model under `--out`. A copy that is whole is never replaced."""
    path = stores.places.out / "models" / study / f"{run.info.run_id}.safetensors"
    if not (path.is_file() and _is_whole(path.read_bytes(), run, MODEL_FILE)):
        content = read_artifact(stores, run, MODEL_FILE)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path


def _repository(stores: Stores, run_id: str) -> ArtifactRepository:
    """MLflow's client remembers a run's folder by its id, which a copy of the store shares."""
    places = stores.places
    if places.tracking_uri:
        address = stores.mlflow.get_run(run_id).info.artifact_uri
    else:  # by its place, which also holds for a moved store that is read-only
        address = (places.artifacts / run_id / "artifacts").as_uri()
    return get_artifact_repository(address, tracking_uri=places.mlflow_uri)


def _fetch(stores: Stores, run_id: str, name: str) -> bytes | None:
    repository = _repository(stores, run_id)
    if name not in (file.path for file in repository.list_artifacts()):
        return None
    with tempfile.TemporaryDirectory() as folder:
        return Path(repository.download_artifacts(name, folder)).read_bytes()


def _is_whole(content: bytes, run: Run, name: str) -> bool:
    if checksum := run.data.tags.get(_CHECKSUM_TAG.format(name)):
        return hashlib.sha256(content).hexdigest() == checksum
    try:
        safetensors.deserialize(content) if name == MODEL_FILE else json.loads(content)
    except ValueError, safetensors.SafetensorError:
        return False
    return True
