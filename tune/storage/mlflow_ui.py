"""MLflow's own pages, served on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from encoders.errors import InputError
from tune.storage.stores import Places, Stores, store_errors
from tune.terminal import note

HOST = "127.0.0.1"
# Without the first parameter, MLflow shows its pages for language models, which have no runs.
RUNS_PAGE = (
    "#/experiments/{}/runs?workflowType=machine_learning"
    "&orderByKey=metrics.%60validation_f1%60&orderByAsc=false"
    "&selectedColumns=attributes.%60Dataset%60,metrics.%60validation_f1%60,metrics.%60test_f1%60,"
    "metrics.%60held_out_f1%60,tags.%60model%60,tags.%60phase%60"
)


def serve(places: Places, port: int) -> None:
    """Until interrupted."""
    if places.has_mlflow_server:
        note(f"MLFLOW_TRACKING_URI names a server, which has the pages: {places.mlflow_uri}")
        return
    places.require_mlflow_store()
    if _is_listening(port):
        raise InputError(f"port {port} is in use; choose another with --port")
    with store_errors(places):
        experiments = Stores(places).mlflow.search_experiments()
    studies = {e.name: e.experiment_id for e in experiments if e.name != "Default"}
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
            for name, number in sorted(studies.items()):
                note(f"  {name}: http://{HOST}:{port}/{RUNS_PAGE.format(number)}")
        last_line = b""
        for line in server.stdout:
            last_line = line.strip() or last_line
        raise InputError(f"MLflow stopped: {last_line.decode(errors='replace')}")
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                process.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
