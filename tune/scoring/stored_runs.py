"""What MLflow holds of a study's runs. Each thing is fetched once."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from mlflow.entities import Run
from pydantic import BaseModel, ValidationError

from encoders.errors import InputError
from lightning_modules.saved_model import SavedModel
from tune.planning.jobs import MODEL_FILE
from tune.scoring.predictions import PREDICTIONS_FILE, Predictions
from tune.scoring.results import Results
from tune.storage.artifacts import DamagedArtifactError, model_copy, read_artifact
from tune.storage.stores import Stores
from tune.storage.tracking import (
    FORMAT_VERSION,
    RESULTS_FILE,
    RESULTS_TAG,
    experiment_ids,
    find_run,
    find_runs,
)


class _Versioned(BaseModel):
    version: int


class StoredRuns:
    def __init__(self, stores: Stores) -> None:
        self.stores = stores
        self.run = cache(self._run)
        self.predictions = cache(self._predictions)
        self.curve = cache(self._curve)

    def _run(self, run_id: str) -> Run:
        return self.stores.mlflow.get_run(run_id)

    def _predictions(self, run_id: str) -> Predictions:
        return Predictions.from_json(read_artifact(self.stores, self.run(run_id), PREDICTIONS_FILE))

    def _curve(self, run_id: str, metric: str) -> np.ndarray:
        """A row of step and score for each validation."""
        history = self.stores.mlflow.get_metric_history(run_id, f"curve/{metric}")
        return np.array(sorted((check.step, check.value) for check in history))

    def results(self, parent: Run) -> Results:
        """With the paths that its models had when it ended."""
        content = read_artifact(self.stores, parent, RESULTS_FILE)
        try:
            if _Versioned.model_validate_json(content).version > FORMAT_VERSION:
                raise InputError("the study was run by a newer groovetree; upgrade to open it")
            return Results.model_validate_json(content)
        except ValidationError:
            raise DamagedArtifactError(parent.info.run_id, RESULTS_FILE) from None

    def model(self, run_id: str) -> SavedModel:
        """Of a run that trained one, or of the model that a finished study chose."""
        run = find_run(self.stores.mlflow, run_id)
        if run and RESULTS_TAG in run.data.tags:
            return self.model(self.results(run).first.run_ids[0])
        if not run or "windows_trained" not in run.data.metrics:
            raise InputError(
                f"no run {run_id} with a model is in MLflow; use the id of a final run or of a "
                "finished study, and name its folder with --out"
            )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, run_id)
            path.write_bytes(read_artifact(self.stores, run, MODEL_FILE))
            return SavedModel.load(path)

    def place_models(self, results: Results) -> None:
        """Point the results at copies of their models in this folder, wherever it is now."""
        for model in results.results:
            model.model = str(model_copy(self.stores, self.run(model.run_ids[0]), results.study))

    def finished_parents(self, wanted: Sequence[str]) -> list[Run]:
        """By a study's name, its latest on each corpus; or by an id. By default, every study."""
        self.stores.places.require_mlflow_store()
        client = self.stores.mlflow
        parents = find_runs(client, experiment_ids(client), {"phase": "study"})
        finished = [run for run in parents if RESULTS_TAG in run.data.tags]
        if not finished:
            raise InputError("no study here has finished; run its command again to finish it")
        latest: dict[str, dict[str, Run]] = defaultdict(dict)
        for run in sorted(finished, key=lambda run: float(run.data.tags[RESULTS_TAG])):
            latest[run.data.tags["study"]][run.data.tags["data_fingerprint"]] = run
        known = {name: list(by_data.values()) for name, by_data in latest.items()}
        known |= {run.info.run_id: [run] for run in finished}
        if unknown := [name for name in wanted if name not in known]:
            names = ", ".join(sorted(latest))
            raise InputError(f"no finished study is named '{unknown[0]}'; use {names}")
        return [run for name in wanted or sorted(latest) for run in known[name]]
