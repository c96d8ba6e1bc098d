"""Windows, containers, Slurm, several ranks and read-only installs, each simulated."""

import io
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numba.core.caching
import pytest
import torch
from forked import Forked
from packaging.requirements import Requirement
from support import QUICK, finish, stores_in

import groovetree
from datamodules.window_datamodule import WindowDataModule
from encoders.compiling import compiler
from lightning_modules.settings import RunSettings
from tune.definition.study_files import load_study
from tune.execution.machine import default_worker_count, free_bytes
from tune.execution.pool import WorkerPool
from tune.planning.memory import worker_bytes
from tune.planning.samples import Samples
from tune.storage.tracking import experiment_ids

pytestmark = pytest.mark.usefixtures("blank_pictures")
ROOT = Path(__file__).parents[2]


def worker_that_wrote(pool, output, status):
    process = SimpleNamespace(stdout=io.BytesIO(output), wait=lambda: status)
    pool._processes[0] = process
    pool._read(0, process)


def test_a_windows_worker_is_heard_and_replaced_when_it_is_killed(monkeypatch):
    pool, started = WorkerPool(1), []
    monkeypatch.setattr(pool, "_start", started.append)
    monkeypatch.setattr(pool, "_send", lambda process: None)
    worker_that_wrote(pool, b'half a line\r\n{"job": "a", "share_done": 0.5}\r\n', status=1)
    assert (pool.listen(0), pool.training[0]["share_done"]) == (False, 0.5)
    assert (pool.listen(0), started) == (True, [0])


def test_a_worker_that_crashes_says_why():
    pool = WorkerPool(1)
    worker_that_wrote(pool, b'{"crash": "KeyError: 3"}\n', status=0)
    with pytest.raises(RuntimeError, match="KeyError: 3"):
        pool.listen(0)


def test_redirected_output_is_utf_8_whatever_the_code_page(demo_folder):
    script = "import sys; sys.stdout.reconfigure(encoding='cp1252'); import groovetree.__main__"
    command = [sys.executable, "-c", script, "parse", demo_folder / "rock_0.mid"]
    assert "└" in subprocess.run(command, capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize(
    ("line", "group", "files"),
    [
        (
            "0::/job/step",
            "job",
            {"memory.max": 900, "memory.current": 500, "memory.stat": "anon 1\nfile 200"},
        ),
        (
            "4:memory:/docker/a",
            "memory",
            {
                "memory.limit_in_bytes": 900,
                "memory.usage_in_bytes": 500,
                "memory.stat": "total_cache 200",
            },
        ),
    ],
)
def test_a_containers_limit_counts(tmp_path, line, group, files):
    assert free_bytes(tmp_path) > 1e6
    written = {f"sys/fs/cgroup/{group}/{name}": text for name, text in files.items()}
    written |= {"proc/self/cgroup": line, "sys/fs/cgroup/job/step/memory.max": "max"}
    for name, text in written.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert free_bytes(tmp_path) == 600


def test_large_models_get_fewer_workers(demo, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    large = ["encoder=roll50", "width=512", "batch_size=128"]
    studies = (load_study("paper_transformer", changes) for changes in ([], large))
    usual, few = (default_worker_count(worker_bytes(own, Samples(demo)), 8e9) for own in studies)
    assert (usual >= 8, few) == (True, 1)


def test_under_slurm_a_strangers_checkpoint_is_left_alone(new_out, tmp_path, monkeypatch):
    (tmp_path / "hpc_ckpt_1.ckpt").write_text("not ours")
    monkeypatch.chdir(tmp_path)
    for name, value in {
        "SLURM_NTASKS": "4",
        "SLURM_JOB_NAME": "study",
        "SLURM_JOB_ID": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert not groovetree.run_study("lrt_lstm", "demo", out=new_out(), **QUICK | {"steps": 1})[
        "failed"
    ]


def test_each_rank_of_a_users_trainer_gets_its_own_batches(demo):
    data, tempi = WindowDataModule(demo, RunSettings(encoder="note_tuple")), []
    for rank in (0, 0, 1):
        data.trainer = SimpleNamespace(global_rank=rank)
        tempi.append(next(data.train_dataloader()).bpm)
    assert (torch.equal(*tempi[:2]), torch.equal(*tempi[1:])) == (True, False)


def test_experiments_past_mlflows_first_page_are_searched(new_out):
    client = stores_in(new_out()).mlflow
    rows = [{"name": f"other {number}"} for number in range(1001)]
    with client._tracking_client.store.engine.begin() as connection:  # its own call is far slower
        connection.exec_driver_sql(
            "INSERT INTO experiments (name, lifecycle_stage) VALUES (:name, 'active')", rows
        )
    assert len(set(experiment_ids(client))) == 1002


def test_numba_needs_no_folder_to_write_to(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert compiler({})(lambda number: number + 1)(1) == 2


def test_numbas_cache_notices_a_constant_from_another_file(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from sizes import SIZE\nfrom encoders.compiling import compiler\n"
        "@compiler(globals())\ndef size():\n    return SIZE\nprint(size())\n"
    )
    for size in (1, 22):
        (tmp_path / "sizes.py").write_text(f"SIZE = {size}")
        assert finish(Forked("loop", cwd=tmp_path)).stdout == f"{size}\n"
    assert list(tmp_path.rglob("*.nbi"))


def test_no_range_admits_a_broken_or_withdrawn_release():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"])
    ranges = {own.name: own.specifier for own in wanted}
    bad = {"lightning": ["2.6.2", "2.6.3"], "music21": ["9.3", "9.5"], "sqlalchemy": ["2.0.44"]}
    assert not [(name, own) for name in bad for own in bad[name] if own in ranges[name]]
    assert "download.pytorch.org/whl/cpu" in (ROOT / "README.md").read_text()
