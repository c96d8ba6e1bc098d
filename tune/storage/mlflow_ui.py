"""MLflow's own pages, served on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import quote

import psutil
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from encoders.errors import InputError
from tune.storage.stores import Places, Stores, store_errors
from tune.terminal import note

HOST = "127.0.0.1"
# Without the workflow, MLflow shows its pages for language models, which have no runs.
_RUNS_PAGE = "#/experiments/{}/runs?workflowType=machine_learning"
# A link can sort the runs, but only a stored view can also show their scores.
_VIEW_NAME = "by-score"
_SHOWN_SCORES = ("validation_f1", "test_f1", "held_out_f1", "held_out_accuracy", "test_accuracy")
_VIEW = {
    "orderByAsc": False,
    "selectedColumns": [
        *(f"metrics.`{name}`" for name in _SHOWN_SCORES),
        *("tags.`model`", "tags.`phase`"),
    ],
}


def serve(places: Places, port: int) -> None:
    """Until interrupted."""
    if places.has_mlflow_server:
        note(f"MLFLOW_TRACKING_URI names a server, which has the pages: {places.mlflow_uri}")
        return
    places.require_mlflow_store()
    if _is_listening(port):
        raise InputError(f"port {port} is in use; choose another with --port")
    with store_errors(places):
        client = Stores(places).mlflow
        experiments = (e for e in client.search_experiments() if e.name != "Default")
        studies = {e.name: _runs_page(client, e.experiment_id) for e in experiments}
    environment = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": places.mlflow_uri,  # arguments would show its password to `ps`
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # with one worker, a sixth of the memory
    }
    options = f"--host {HOST} --port {port} --workers 1 --no-serve-artifacts".split()
    options += ["--default-artifact-root", places.artifacts.as_uri()]
    options += ["--uvicorn-opts", "--log-level warning"]
    command = [sys.executable, "-P", "-m", "mlflow", "server", *options]
    server = psutil.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    try:
        note("Starting MLflow...")
        while server.poll() is None and not _is_listening(port):
            time.sleep(0.2)
        if server.poll() is None:
            note(f"MLflow is at http://{HOST}:{port} until you press Ctrl-C. Its studies:")
            for name, page in sorted(studies.items()):
                note(f"  {name}: http://{HOST}:{port}/{page}")
        last_line = b""
        for line in server.stdout:
            last_line = line.strip() or last_line
        raise InputError(f"MLflow stopped: {last_line.decode(errors='replace')}")
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                process.terminate()


def _runs_page(client: MlflowClient, experiment_id: str) -> str:
    page = _RUNS_PAGE.format(experiment_id)
    order = "metrics.`validation_f1`"
    if not client.search_runs([experiment_id], f"{order} >= 0", max_results=1):  # a contest
        order = "metrics.`held_out_track_f1`"
    try:
        tag = f"mlflow.sharedViewState.{_VIEW_NAME}"
        client.set_experiment_tag(experiment_id, tag, json.dumps(_VIEW | {"orderByKey": order}))
    except MlflowException:  # the store is read-only
        return f"{page}&orderByKey={quote(order)}&orderByAsc=false"
    return f"{page}&viewStateShareKey={_VIEW_NAME}"


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
