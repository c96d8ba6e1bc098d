"""Finding a model by a shipped one's name, by a path, or by an MLflow run's id."""

import re
from pathlib import Path

from encoders.errors import UsageError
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
    """A study's parent run stands for the model that it chose."""
    from tune.scoring.stored_runs import StoredRuns  # MLflow takes seconds to import
    from tune.storage.stores import Places, Stores, store_errors

    places = Places.resolve(out)
    places.require_mlflow_store()
    with store_errors(places):
        return StoredRuns(Stores(places)).model(run_id)
