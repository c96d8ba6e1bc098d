import shutil

import pytest

from tune.planning import code_version


@pytest.mark.parametrize(
    ("file", "addition", "counts"),
    [
        ("lightning_modules/networks/pooling.py", "\nSCALE = 2\n", True),
        ("datamodules/augmentation/loop_patterns.yaml", "\npolka: []\n", True),
        ("encoders/representations/mine.py", "WIDTH = 3\n", True),
        ("lightning_modules/networks/pooling.py", '\n# why\n"""And how."""\n', False),
        ("tune/report/figures.py", "\nSCALE = 2\n", False),
    ],
)
def test_only_code_that_trains_starts_new_runs(tmp_path, monkeypatch, file, addition, counts):
    before = code_version.code_digest()
    for package in ("encoders", "datamodules", "lightning_modules", "tune"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(code_version.ROOT / package, tmp_path / package, ignore=ignored)
    with (tmp_path / file).open("a") as stream:
        stream.write(addition)
    monkeypatch.setattr(code_version, "ROOT", tmp_path)
    assert (code_version.code_digest() != before) == counts
