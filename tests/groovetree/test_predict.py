"""The shipped models, through the command and from Python."""

import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pretty_midi import PrettyMIDI
from support import LOOPS, assert_refused, call, looped, metre, notes_at, save_midi, tempo, tune_of
from symusic import Score

import groovetree
from datamodules.likeness.signatures import signatures
from encoders.midi import midi_bytes, write_midi
from groovetree.model_lookup import SHIPPED
from lightning_modules.saved_model import SavedModel


@pytest.fixture(scope="module")
def drums():
    return groovetree.load_model()


@pytest.fixture
def rock(tmp_path):
    return save_midi(tmp_path / "rock.mid", looped(LOOPS["rock"]), [(0, tempo(120))])


@pytest.mark.parametrize("style", LOOPS)
@pytest.mark.parametrize("bars", [1, 8])
def test_textbook_loops_get_their_style(drums, tmp_path, style, bars):
    [answer] = groovetree.predict(save_midi(tmp_path / "a.mid", looped(LOOPS[style], bars)), drums)
    assert answer.label == style
    assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_a_bad_file_gets_its_own_error_and_the_others_go_on(rock, tmp_path):
    (tmp_path / "loops" / "__MACOSX").mkdir(parents=True)
    (tmp_path / "loops" / "__MACOSX" / "._b.mid").write_text("not music")
    (tmp_path / "loops" / "a.mid").write_text("<html>")
    shutil.copy(rock, tmp_path / "loops" / "b.MID")
    arguments = ["rock.mid", "loops", "gone.mid", "--format", "json", "--plot", "styles.png"]
    done = call("groovetree", "predict", *arguments, cwd=tmp_path)
    first, bad, copy, gone = answers = json.loads(done.stdout)
    assert [a["file"] for a in answers] == ["rock.mid", "loops/a.mid", "loops/b.MID", "gone.mid"]
    assert (done.returncode, first["label"], set(bad)) == (1, "rock", {"file", "error"})
    assert copy["probabilities"] == pytest.approx(first["probabilities"], abs=1e-6)
    assert "not a standard MIDI file" in bad["error"]
    assert "No such file" in gone["error"]
    assert "pitch 35 is read as kick, pitch 39 is read as snare" in done.stderr
    assert (tmp_path / "styles.png").read_bytes().startswith(b"\x89PNG")


def test_a_table_has_a_short_row_for_a_refused_file(rock):
    done = call("groovetree", "predict", "rock.mid", "gone.mid", cwd=rock.parent)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "gone.mid  (refused)")


def test_file_names_stay_text(rock, tmp_path):
    name = rock.rename(tmp_path / '=cmd|"a",\x1b[2J.mid').name
    table, sheet = (
        call("groovetree", "predict", name, "--format", format, cwd=tmp_path)
        for format in ("table", "csv")
    )
    assert "\x1b" not in table.stdout + table.stderr + sheet.stdout
    [row] = csv.DictReader(sheet.stdout.splitlines())
    assert (row["file"], row["label"]) == ('\'=cmd|"a",\\x1b[2J.mid', "rock")


def test_a_pretty_midi_object_is_like_its_file(drums, rock):
    from_file, from_object = groovetree.predict([rock, PrettyMIDI(str(rock))], drums)
    assert from_object.probabilities == pytest.approx(from_file.probabilities, abs=1e-5)


def test_the_drum_model_goes_only_by_bars_of_four_beats(drums, tmp_path):
    def answer(*metres):
        path = save_midi(tmp_path / "a.mid", looped(LOOPS["rock"], 8), metres)
        return groovetree.predict(path, drums)[0]

    assert answer((0, metre(2, 2))).probabilities == answer().probabilities
    assert "knows only 4/4" in answer((0, metre(3, 4))).error
    assert "only 3 of its 6 windows count" in answer((24, metre(3, 4))).remarks[0]


def test_mistakes_get_one_line(rock):
    assert_refused(call("groovetree", "predict"), 2, "name the files")
    assert_refused(call("groovetree", "predict", rock, "--plot", "a.txt"), 2, ".png")
    assert_refused(call("groovetree", "predict", rock, "--model", "drum"), 2, "drums, melody")
    assert_refused(
        call("groovetree", "predict", rock, "--model", rock), 1, "not a groovetree model"
    )


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "numpy"}),
        (
            ["predict", "rock.mid"],
            {"lightning", "mlflow", "optuna", "numba", "matplotlib", "scipy"},
        ),
    ],
)
def test_the_command_imports_only_what_it_needs(rock, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "groovetree", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=rock.parent, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cyclopts" in imported
    assert not imported & unwanted


GOOD = midi_bytes(notes_at(*np.array(looped(LOOPS["funk"], 2)).T))


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, len(GOOD) - 1), st.integers(0, 255)), max_size=6),
    st.sampled_from([None, None, None, 10, 30, 100, -1]),
)
def test_a_cut_or_corrupted_file_gives_an_answer_or_an_error(drums, tmp_path_factory, changes, end):
    content, path = bytearray(GOOD), tmp_path_factory.getbasetemp() / "corrupt.mid"
    for place, byte in changes:
        content[place] = byte
    path.write_bytes(content[:end])
    [answer] = groovetree.predict(path, drums)
    if answer.error:
        assert answer.error.startswith(f"{path}: ")
    else:
        assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_the_melody_model_ignores_tempo_velocity_ticks_articulation_and_key(
    melody_folder, tmp_path
):
    model = groovetree.load_model("melody")
    tunes = [groovetree.read(path) for path in sorted(melody_folder.glob("00*.mid"))]
    random, changed = np.random.default_rng(0), []
    for number, tune in enumerate(tunes):
        other = replace(
            tune,
            pitch=tune.pitch + number - 5,
            velocity=random.integers(1, 128, len(tune)),
            duration_beats=0.9 * tune.duration_beats,
            tempo=tune.tempo.constant(40 + 20 * number),
        )
        changed.append(tmp_path / f"{number}.mid")
        Score.from_midi(midi_bytes(other)).resample((96, 100, 960)[number % 3]).dump_midi(
            changed[-1]
        )
        assert mido.MidiFile(changed[-1]).ticks_per_beat != tune.ticks_per_beat
    before, after = (
        [a.probabilities["ai"] for a in groovetree.predict(x, model)] for x in (tunes, changed)
    )
    assert after == pytest.approx(before, abs=1e-5)
    assert np.ptp(before) > 0.3


def test_the_melody_model_says_that_it_proves_nothing(melody_folder):
    done = call("groovetree", "predict", "--model", "melody", melody_folder / "000.mid")
    header, _, _, notice = done.stdout.splitlines()
    assert header.split() == ["file", "label", "ai", "human"]
    assert "no proof of authorship" in notice


@pytest.mark.parametrize("name", ["drums", "melody"])
def test_a_shipped_model_is_small_and_has_its_card(name):
    assert (SHIPPED / f"{name}.safetensors").stat().st_size < 5e6
    assert f"--study {name}_best" in (SHIPPED / f"{name}.md").read_text()


def test_evaluate_scores_the_test_split_and_lists_unknown_classes(drums, demo_folder, tmp_path):
    result = json.loads(call("groovetree", "evaluate", "drums", demo_folder, "--json").stdout)
    assert (result["split"], result["tracks"], np.sum(result["confusion"])) == ("test", 12, 12)
    for label, style in (("Rock", "rock"), ("jazz", "jazz"), ("funk", "jazz"), ("polka", "rock")):
        (tmp_path / label).mkdir()
        save_midi(tmp_path / label / "a.mid", looped(LOOPS[style]))
    result = groovetree.evaluate(drums, tmp_path)
    assert result["class_f1"] == [0, pytest.approx(2 / 3), None, None, 1]
    assert result["scores"]["track_f1"]["mean"] == pytest.approx(5 / 9)
    assert result["skipped"] == {"polka/a.mid": "the model has no class polka"}


def test_evaluate_knows_copies_of_training_tracks_and_tells_major_from_minor(tmp_path):
    tunes = [tune_of(np.random.default_rng(seed).integers(50, 80, 32)) for seed in range(4)]
    melody = SavedModel.load(SHIPPED / "melody.safetensors")
    about = melody.description.model_copy(update={"classes": ("M3", "m3")})
    SavedModel(melody.fitted, about, frozenset(), signatures(tunes[:1])).save(tmp_path / "model")
    tunes[0] = notes_at(tunes[0].onset_beats + 4, tunes[0].pitch + 2, instrument="pitched")
    (tmp_path / "data").mkdir()
    for number, notes in enumerate(tunes):
        write_midi(notes, tmp_path / "data" / f"{number}.mid")
    (tmp_path / "data" / "labels.csv").write_text("file,label\n0,M3\n1,M3\n2,m3\n3,m3")
    model = SavedModel.load(tmp_path / "model")
    result = groovetree.evaluate(model, tmp_path / "data")
    assert result["skipped"] == {"0.mid": "the model has seen it"}
    assert np.sum(result["confusion"], 1).tolist() == [1, 2]
    assert groovetree.evaluate(model, tmp_path / "data", on="all")["seen_in_training"] == 1
