import json

import pytest
from matplotlib.image import imread
from support import assert_refused, call, metre, save_midi, tempo

from groovetree import read


@pytest.fixture
def file(tmp_path):
    hits = [(0.02, 36), (0.02, 70), (2.98, 38)]
    return save_midi(tmp_path / "$a_{b$.mid", hits, [(0, tempo(100))])


def test_text(file):
    assert call("groovetree", "parse", file).stdout.splitlines() == [
        "3 hits in 1 bar",
        "",
        "bar 1: rule 5",
        "├─ beat 1: kick 90, maracas 90",
        "└─ rule 7",
        "   ├─ beat 3: -",
        "   └─ beat 4: snare 90",
    ]


def test_json_picture_and_quantised_midi(file, tmp_path):
    outputs = ["--plot", tmp_path / "trees.png", "--midi", tmp_path / "tight.mid"]
    parsed = json.loads(call("groovetree", "parse", file, "--format", "json", *outputs).stdout)
    assert (parsed["hits"], [bar["rules"] for bar in parsed["bars"]]) == (3, [[5, 0, 7, 0, 0]])
    assert read(tmp_path / "tight.mid").onset_beats.tolist() == [0, 0, 3]
    assert imread(tmp_path / "trees.png").std() > 0.01


def test_the_input_is_never_overwritten(file):
    before = file.read_bytes()
    assert_refused(call("groovetree", "parse", file, "--midi", file), 2, "is the input")
    assert file.read_bytes() == before


def test_mistakes_get_one_line(file, tmp_path):
    waltz = save_midi(tmp_path / "waltz.mid", [(0, 36)], [(0, metre(3, 4))])
    assert_refused(call("groovetree", "parse", waltz, "--grammar", waltz), 2, "not a grammar")
    assert_refused(call("groovetree", "parse", "gone\x1b[2J.mid"), 1, r"gone\x1b[2J.mid", "No such")
    assert_refused(call("groovetree", "parse", file, "--format", "xml"), 2, "xml", "json")
    assert_refused(call("groovetree", "parse", file, "--plot", "a.txt"), 2, "a.txt", ".png")
    assert_refused(
        call("groovetree", "parse", file, "--midi", tmp_path / "no" / "a.mid"), 1, "write"
    )


def test_only_its_own_unchanged_output_is_replaced_unasked(file, tmp_path):
    theirs = save_midi(tmp_path / "theirs.mid", [(0, 51)])
    assert_refused(call("groovetree", "parse", "--midi", theirs, file), 2, "--overwrite")
    assert read(theirs).pitch.tolist() == [51]
    for options in (["--overwrite"], []):
        assert call("groovetree", "parse", "--midi", theirs, file, *options).returncode == 0
    assert len(read(theirs)) == 3
    save_midi(theirs, [(0, 49)])
    assert_refused(call("groovetree", "parse", "--midi", theirs, file), 2, "--overwrite")


def test_a_suffix_has_to_fit_the_output(file, tmp_path):
    assert_refused(call("groovetree", "parse", file, "--midi", tmp_path / "a.png"), 2, ".mid")
    assert_refused(call("groovetree", "melodies", file, "--to", tmp_path / "a.mid"), 2, "folder")
    assert list(tmp_path.iterdir()) == [file]
