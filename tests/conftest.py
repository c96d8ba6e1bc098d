import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support import require  # noqa: E402

from datamodules.demo_grooves import write_demo_grooves  # noqa: E402
from datamodules.groove import read_groove  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests write to their own stores only, and the test processes already fill the cores.
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grooves")
    write_demo_grooves(folder)
    return folder


@pytest.fixture(scope="session")
def demo(demo_folder):
    return read_groove(demo_folder, "generated demo grooves")


@pytest.fixture(scope="session")
def groove_folder():
    return Path(require(os.environ.get("GROOVETREE_DATA"), "set GROOVETREE_DATA to test on Groove"))


@pytest.fixture(scope="session")
def groove(groove_folder):
    return read_groove(groove_folder)
