import io
import os
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image
from sqlalchemy import Engine, event

pytest.register_assert_rewrite("support")

from support import require, stores_in  # noqa: E402

from datamodules.builtin.demo_grooves import write_demo_grooves  # noqa: E402
from datamodules.builtin.demo_melodies import write_demo_melodies  # noqa: E402
from datamodules.sources import load_corpus  # noqa: E402
from tune.terminal import collect_garbage_seldom  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests write to their own stores only, and the test processes already fill the cores.
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ["OMP_NUM_THREADS"] = "1"
# Dozens of commands are started, and each would compile the packages again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
collect_garbage_seldom()
# A shell starts a background job deaf to Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SLOWEST_FILES = (
    *("resuming", "study_command", "manual", "several_machines"),
    *("sweep_and_report", "fair_scores", "contest", "race", "numbers_and_tags", "real_files"),
)


@event.listens_for(Engine, "connect")
def _never_wait_for_the_disk(connection, _):
    """That is a fifth of a tiny study's time. Real commands, in their own processes, still do."""
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


def pytest_collection_modifyitems(items):
    """Slow files first, so that no core is left waiting for one at the end."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in SLOWEST_FILES)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["GROOVETREE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def blank_pictures():
    """Drawing is over half of a tiny study's time, so tests that look at no picture skip it."""
    Image.new("RGB", (1, 1)).save(blank := io.BytesIO(), "png")
    with pytest.MonkeyPatch.context() as patch:
        panels = {name: [None] for name in ("scores", "sweep", "search")}
        patch.setattr("tune.report.writer._figures", lambda *_: panels)
        patch.setattr("tune.report.panels.as_png", lambda _: blank.getvalue())
        patch.setattr("tune.execution.runner.confusion_files", lambda _: {})
        yield


@pytest.fixture(scope="session")
def new_out(tmp_path_factory):
    """Makes folders for `--out` with empty databases, which are quicker to copy than to create."""
    empty = tmp_path_factory.mktemp("empty")
    assert stores_in(empty).mlflow
    assert stores_in(empty).optuna
    return lambda: shutil.copytree(empty, tmp_path_factory.mktemp("out"), dirs_exist_ok=True)


@pytest.fixture(scope="session")
def melody_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("melodies")
    write_demo_melodies(folder)
    return folder


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grooves")
    write_demo_grooves(folder)
    return folder


@pytest.fixture(scope="session")
def demo(demo_folder):
    return load_corpus(demo_folder)


@pytest.fixture(scope="session")
def groove_folder():
    return Path(require(os.environ.get("GROOVETREE_DATA"), "set GROOVETREE_DATA to test on Groove"))


@pytest.fixture(scope="session")
def groove(groove_folder):
    return load_corpus(groove_folder)


@pytest.fixture(scope="session")
def beside_groove(groove_folder):
    """Other real data, in the folder that holds Groove."""

    def find(name):
        path = groove_folder.resolve().parent / name
        require(path.exists(), f"put {name} beside GROOVETREE_DATA to test on it")
        return path

    return find
