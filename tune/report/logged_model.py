"""A study's winner as MLflow's logged model. Its flavour names a loader of ours, and no pickle."""

import tempfile
from pathlib import Path

from mlflow.entities import LoggedModelOutput

from tune.planning.jobs import MODEL_FILE
from tune.scoring.results import Results
from tune.storage.stores import Stores

LOADER = "groovetree.pyfunc"
_RUN_TAG = "groovetree.run"


def log_winner(stores: Stores, results: Results) -> str:
    """Returns its id. A model that is logged already is not logged again."""
    from mlflow.pyfunc import save_model  # slow to import

    client, first = stores.mlflow, results.first
    parent = client.get_run(results.run_id).info
    same = f"tags.`{_RUN_TAG}` = '{first.run_ids[0]}' and status = 'READY'"
    if logged := client.search_logged_models([parent.experiment_id], same):
        return logged[0].model_id

    name = results.study.replace(".", "_")  # MLflow allows no dot
    facts = {"model": first.name, "data": results.data, "target": results.target}
    model = client.create_logged_model(
        parent.experiment_id, name, parent.run_id, {_RUN_TAG: first.run_ids[0]}, facts
    )
    with tempfile.TemporaryDirectory() as scratch:
        weights, folder = Path(scratch, MODEL_FILE), Path(scratch, "model")
        weights.write_bytes(Path(first.model).read_bytes())
        # Given whole, or MLflow would load the model in another process to guess its needs.
        needs = {
            "name": "groovetree",
            "dependencies": [{"pip": [f"groovetree>={results.groovetree}"]}],
        }
        save_model(str(folder), loader_module=LOADER, data_path=str(weights), conda_env=needs)
        client.log_model_artifacts(model.model_id, str(folder))
    client.log_outputs(parent.run_id, [LoggedModelOutput(model.model_id, 0)])
    return client.finalize_logged_model(model.model_id, "READY").model_id
