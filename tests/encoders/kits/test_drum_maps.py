import json

import numpy as np
import pytest
from support import LOOPS, assert_refused, call, looped, notes_at, save_midi

import groovetree
from datamodules.loading.drum_map_file import find_drum_map
from encoders.errors import UsageError
from encoders.interpretation import AUTOMATIC
from encoders.kits.maps import DRUM_MAPS
from encoders.pitches import ROLE_OF_PITCH

ROCK = [(0, 36), (2, 36), (2.5, 36), (1, 38), (3, 38), *((n / 2, 42) for n in range(8))]


def in_map(hits, choices):
    random = np.random.default_rng(0)
    return [(beat, random.choice(choices.get(pitch, [pitch]))) for beat, pitch in looped(hits, 8)]


@pytest.mark.parametrize(
    ("hits", "choices"),
    [
        (ROCK, {42: [49, 50, 51, 52], 38: [37, 38]}),
        (LOOPS["jazz"] + [(0, 36), (5 / 3, 38)], {51: [60], 44: [48]}),
        (ROCK, {42: [62, 63]}),
        (ROCK, {42: [7, 8, 9, 119], 38: [38, 68, 125]}),
        (ROCK, {42: [60, 61, 66, 67], 38: [21, 38]}),
    ],
)
@pytest.mark.parametrize("channel", [0, 9])
def test_a_plug_ins_groove_is_read_as_it_is_meant(tmp_path, hits, choices, channel):
    notes = groovetree.read(save_midi(tmp_path / "a.mid", in_map(hits, choices), channel=channel))
    read, meant = AUTOMATIC.of(notes), notes_at(*np.array(looped(hits, 8)).T)
    assert sorted(ROLE_OF_PITCH[read.pitch]) == sorted(ROLE_OF_PITCH[meant.pitch])
    assert "its drums are read in the map of" in read.remarks[-1]
    assert AUTOMATIC.of(read) is read


@pytest.mark.parametrize(
    "hits",
    [
        *map(looped, LOOPS.values()),
        in_map(ROCK, {42: [49]}),
        looped([*LOOPS["latin"], (1, 62), (3, 63), (3.5, 64)]),
        [(n / 4, [38, 48, 45, 43][n // 4]) for n in range(16)],
    ],
)
def test_general_midi_stays_as_it_is(hits):
    notes = notes_at(*np.array(hits).T)
    assert AUTOMATIC.of(notes) is notes


def test_a_choke_is_no_hit():
    read = DRUM_MAPS["ezdrummer"].applied(notes_at([0, 1, 2], [62, 54, 22]))
    assert read.pitch.tolist() == [42, 22]
    assert read.remarks[0].endswith("leaves out 1 cymbal choke")


def test_an_unknown_map_is_refused_until_it_is_given(tmp_path):
    save_midi(tmp_path / "own.mid", in_map(ROCK, {36: [100], 38: [3], 42: [90]}))
    save_midi(tmp_path / "gm.mid", looped(ROCK, 8))
    assert_refused(call("groovetree", "parse", "own.mid", cwd=tmp_path), 1, "no known drum map")
    [answer] = groovetree.predict(tmp_path / "own.mid")
    assert "most are on pitches 3, 90, 100" in answer.error
    (tmp_path / "kit.csv").write_text("pitch,part\n100,kick\n3,snare\n90,closed hi-hat\n")
    words = ["own.mid", "gm.mid", "--drum-map", "kit.csv"]
    done = call("groovetree", "predict", *words, "--format", "json", cwd=tmp_path)
    own, general = json.loads(done.stdout)
    assert own["probabilities"] == pytest.approx(general["probabilities"], abs=1e-6)
    done = call("groovetree", "parse", "own.mid", *words[2:], "--midi", "tight.mid", cwd=tmp_path)
    assert "kick 90, closed hi-hat 90" in done.stdout
    assert set(groovetree.read(tmp_path / "tight.mid").pitch) == {3, 90, 100}


@pytest.mark.parametrize(
    "text",
    [
        "pitch,part\n49,closed hi-hat\n60,ride\n",
        "My kit\r\n\r\nDrum;Note\r\nClosed HiHat; 49\r\n;\r\n51;60.0\r\n",
    ],
)
def test_a_map_as_users_type_it(tmp_path, text):
    (tmp_path / "kit.txt").write_text(text)
    assert find_drum_map(str(tmp_path / "kit.txt")).pitches == {49: 42, 60: 51}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pitch,part\nC1,kick", "line 2: 'C1' is no pitch"),
        ("pitch,part\n128,kick", "line 2: '128' is no pitch"),
        ("pitch,part\n49,gong", "line 2: no part is named 'gong'"),
        ("pitch,part\n49,kick\n49,ride", "line 3: pitch 49 has another part"),
        ("49,kick", "pitch,part"),
    ],
)
def test_a_bad_map_names_its_fault(tmp_path, text, words):
    (tmp_path / "kit.csv").write_text(text)
    with pytest.raises(UsageError, match=words):
        find_drum_map(str(tmp_path / "kit.csv"))


def test_maps_by_name():
    assert (
        find_drum_map("Addictive Drums") is find_drum_map("AD2") is DRUM_MAPS["addictive_drums_2"]
    )
    with pytest.raises(UsageError, match="use general_midi, addictive_drums_2"):
        find_drum_map("s")
