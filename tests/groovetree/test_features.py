import csv

import pytest
from support import call, save_midi

import groovetree

MEAN_PITCH = "pitch: pitch, mean"


def test_the_command_and_the_function_give_one_table(tmp_path):
    save_midi(tmp_path / "=a.mid", [(0, 60), (1, 64)], channel=0)
    save_midi(tmp_path / "b.mid", [(0, 36)])
    table = groovetree.features(tmp_path)
    (tmp_path / "ab.mid").write_text("<html>")
    done = call("groovetree", "features", ".", cwd=tmp_path)
    tune, drums = csv.DictReader(done.stdout.splitlines())
    assert (done.returncode, "ab.mid" in done.stderr) == (1, True)
    assert (tune["file"], tune[MEAN_PITCH], drums[MEAN_PITCH]) == ("'=a.mid", "62.0", "")
    assert list(tune)[1:] == list(table.columns)
    assert table.loc[str(tmp_path / "=a.mid"), MEAN_PITCH] == 62
    with pytest.raises(groovetree.InputError, match=r"ab\.mid"):
        groovetree.features(tmp_path)
