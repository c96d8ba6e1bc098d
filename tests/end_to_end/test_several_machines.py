"""Commands that share nothing but a real PostgreSQL and a real MLflow server, both on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest
from forked import Forked
from support import (
    NO_YARDSTICKS,
    all_runs,
    all_trials,
    assert_nothing_running,
    assert_refused,
    call,
    finish,
    free_port,
    is_listening,
    require,
    results_of,
    start,
    wait_for,
)

from tune.passwords import redact
from tune.storage.stores import Places, Stores

PASSWORD = "pl4in@s3cret"
STUDY = ["--study", "paper_transformer", "--data", "demo", "--trials", 5, "--seeds", 4, "--json"]
STUDY += [
    "--steps",
    30,
    "--set",
    "trial_steps=4",
    "--set",
    "width=8",
    "--set",
    "batch_size=16",
    "--set",
    "checks=3",
]
STUDY += ["--set", "search.layers=[1, 2]", "--set", "search.bars=[2, 3, 4]", *NO_YARDSTICKS]


@pytest.fixture(scope="module")
def postgres():
    found = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    programs = Path(require(found, "install PostgreSQL to test several machines")).parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        (Path(folder) / "password").write_text(PASSWORD)

        def call(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        port = free_port()
        call("initdb", "--no-sync", "-U", "tester", "-A", "scram-sha-256", "--pwfile", "password")
        call("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        yield f"postgresql://tester:{quote(PASSWORD)}@127.0.0.1:{port}/postgres"
        call("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="module")
def mlflow_server(tmp_path_factory):
    port, home = free_port(), tmp_path_factory.mktemp("server")
    options = ["--host", "127.0.0.1", "--port", port, "--workers", 1]
    options += ["--backend-store-uri", "sqlite:///mlflow.db", "--uvicorn-opts", "--log-level error"]
    environment = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = start("mlflow", "server", *options, environment=environment, cwd=home)
    try:
        wait_for(lambda: is_listening(port))
        yield f"http://tester:{quote(PASSWORD)}@127.0.0.1:{port}"
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        finish(server)


def test_three_machines_finish_one_study_when_one_is_killed(postgres, mlflow_server, tmp_path):
    machines = [
        Forked(
            "tune",
            *(*STUDY, "--jobs", 0, "--storage", postgres, "--out", tmp_path / f"machine{number}"),
            environment={"MLFLOW_TRACKING_URI": mlflow_server},
        )
        for number in range(3)
    ]
    stores = Stores(Places(tmp_path, postgres, mlflow_server))

    def all_three_are_training():
        running = [trial for trial in all_trials(stores) if not trial.state.is_finished()]
        return len({trial.user_attrs["command"] for trial in running}) == 3

    wait_for(all_three_are_training)
    os.killpg(machines[0].pid, signal.SIGKILL)
    _, *survivors = done = [finish(machine) for machine in machines]

    first, second = (results_of(survivor)["results"][0] for survivor in survivors)
    assert (first["run_ids"], first["scores"]) == (second["run_ids"], second["scores"])
    assert first["scores"]["test_f1"]["runs"] == 4
    assert_nothing_running(stores)
    runs = all_runs(stores)
    assert sum(r.data.tags["phase"] == "study" for r in runs) == 1
    trained = [r for r in runs if r.data.tags["phase"] in ("search", "final")]
    finished = [r.info.run_name for r in trained if r.info.status == "FINISHED"]
    ended = [t.user_attrs["job"] for t in all_trials(stores) if t.state.name != "FAIL"]
    assert len(finished) == len(set(finished)) == len(ended) == len(set(ended)) == 5 + 4

    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    shown = [(machine.stdout + machine.stderr).encode() for machine in done]
    assert not any(
        b"s3cret" in text for text in [*written, *shown, repr(all_trials(stores)).encode()]
    )


def test_a_server_that_rejects_its_name_says_how_to_allow_it(mlflow_server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow_server.replace("127.0.0.1", "127.1"))
    done = call("groovetree", "report", "--out", tmp_path)
    assert_refused(done, 1, "--allowed-hosts 127.1:")
    assert "s3cret" not in done.stderr


def test_failed_connections_show_no_password(postgres, tmp_path):
    def tune(storage, **environment):
        options = ["--storage", storage, "--out", tmp_path, "--jobs", 0]
        return finish(Forked("tune", *STUDY, *options, environment=environment))

    closed = f"http://tester:s3cret@127.0.0.1:{free_port()}"
    failures = {
        "authentication failed": tune(postgres.replace("pl4in", "wrong")),
        "127.0.0.1": tune(
            postgres, MLFLOW_TRACKING_URI=closed, MLFLOW_HTTP_REQUEST_MAX_RETRIES="0"
        ),
    }
    for cause, done in failures.items():
        assert (done.returncode, "s3cret" in done.stderr) == (1, False)
        assert cause in done.stderr.splitlines()[-1]
    unescaped = tune(postgres.replace("%40", "@"))
    assert_refused(unescaped, 2, "percent-encode")
    assert "s3cret" not in unescaped.stderr


def test_redaction():
    text = "at postgresql://me:a%40b@db/x and https://h/?user=me&password=abc&x=1, me@home"
    assert (
        redact(text)
        == "at postgresql://me:***@db/x and https://h/?user=me&password=***&x=1, me@home"
    )
