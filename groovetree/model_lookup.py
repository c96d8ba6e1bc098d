"""Finding a model by a shipped one's name, by a path, or by an MLflow run's id."""

import re
from pathlib import Path

from encoders.errors import InputError, UsageError
from lightning_modules.saved_model import SavedModel

SHIPPED = Path(__file__).parent / "models"


def find_model(wanted: str, out: Path) -> SavedModel:
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.safetensors"))}
    if wanted.lower() in shipped:
        return SavedModel.load(shipped[wanted.lower()])
    if re.fullmatch(r"[0-9a-f]{32}", wanted) and not Path(wanted).is_file():
        return _of_run(wanted, out)
    if not (path := Path(wanted).expanduser()).is_file():
        raise UsageError(
            f"no model is named '{wanted}'; use {', '.join(shipped)}, the path of a saved model, "
            "or an MLflow run id"
        )
    return SavedModel.load(path)


def _of_run(run_id: str, out: Path) -> SavedModel:
    """A study's parent run stands for its first model."""
    from tune.planning.jobs import MODEL_FILE  # MLflow takes seconds to import
    from tune.storage.stores import Places, Stores, store_errors
    from tune.storage.tracking import RESULTS_FILE, TrackedRun

    stores = Stores(Places.resolve(out))
    stores.places.require_mlflow_store()
    with store_errors():
        run = TrackedRun(stores.mlflow, run_id)
        if RESULTS_FILE in (files := run.artifact_names()):
            return _of_run(run.read_json(RESULTS_FILE)["results"][0]["run_ids"][0], out)
        if MODEL_FILE not in files:
            raise InputError(
                f"no run {run_id} with a model is in MLflow; use the id of a final run or of a "
                "finished study, and name its folder with --out"
            )
        with run.downloaded(MODEL_FILE) as path:
            return SavedModel.load(path)
