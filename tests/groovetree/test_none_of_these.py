"""Files that a model should not name a class for."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import EIGHTHS, LOOPS, QUICK, call, looped, metre, notes_at, save_midi, tempo

import groovetree
from datamodules.sources import load_corpus
from encoders.midi import write_midi

pytestmark = pytest.mark.usefixtures("blank_pictures")
CHORDS = [(beat, pitch + beat % 4) for beat in range(32) for pitch in (48, 55, 64, 72)]


@pytest.mark.parametrize(
    "hits",
    [
        [(beat, 77 - (beat % 4 == 0)) for beat in range(32)],
        [(beat, 37) for beat in range(32)],
        looped([*EIGHTHS, (2, 36), (2, 37)]),
    ],
)
def test_a_metronome_and_a_one_drop_are_none_of_the_four_styles(tmp_path, hits):
    [answer] = groovetree.predict(save_midi(tmp_path / "a.mid", hits, [(0, tempo(140))]))
    assert answer.label == "other"


def test_a_piano_piece_gets_no_class_and_is_no_error(tmp_path):
    save_midi(tmp_path / "a.mid", CHORDS, channel=0, beats=1)
    table, as_json, sheet = (
        call("groovetree", "predict", "a.mid", "--model", "melody", *words, cwd=tmp_path)
        for words in (["--plot", "a.png"], ["--format", "json"], ["--format", "csv"])
    )
    assert table.returncode == 0
    assert "(none)" in table.stdout
    assert "a.mid gets no class: it is unlike all" in table.stderr
    [answer], [row] = json.loads(as_json.stdout), csv.DictReader(sheet.stdout.splitlines())
    assert (answer["label"], sum(answer["probabilities"].values())) == (None, pytest.approx(1))
    assert "far more chords" in answer["reason"]
    assert (row["label"], row["error"], row["reason"]) == ("", "", answer["reason"])


def test_a_model_of_version_1_names_a_class_for_anything_as_it_is_written(tmp_path):
    model = groovetree.load_model(Path(__file__).parents[1] / "stored" / "lstm_v1.safetensors")
    for hits in (
        [(0, 38)],
        [(1.17 * beat, pitch + 60) for beat, pitch in looped(LOOPS["rock"], 8)],
    ):
        path = save_midi(tmp_path / "a.mid", hits)
        [answer] = groovetree.predict(path, model)
        assert answer.label in model.classes
        assert answer.window_probabilities == pytest.approx(
            model.predict_windows([groovetree.read(path)])[1]
        )


def test_a_model_of_real_bars_refuses_free_playing(tmp_path):
    onsets = np.random.default_rng(0).uniform(0.3, 2, 80).cumsum()
    path = save_midi(tmp_path / "a.mid", zip(onsets, [60, 62, 64, 67] * 20, strict=True), channel=0)
    assert "no beats can be found" in groovetree.predict(path, "melody")[0].error
    assert groovetree.predict(path, "melody", keep_bars=True)[0].probabilities


@pytest.mark.parametrize(("kind", "scale"), [((2, 4), 1), ((12, 8), 1.5), ((6, 8), 1.5)])
def test_a_groove_in_another_metre_gets_the_same_answer(tmp_path, kind, scale):
    hits = looped(LOOPS["jazz"], 8)
    plain = save_midi(tmp_path / "a.mid", hits, [(0, tempo(100))])
    meta = [(0, tempo(100 * scale)), (0, metre(*kind))]
    other = save_midi(tmp_path / "b.mid", [(scale * beat, pitch) for beat, pitch in hits], meta)
    one, two = groovetree.predict([plain, other])
    assert two.probabilities == pytest.approx(one.probabilities, abs=1e-3)


def test_a_strange_test_track_counts_as_wrong_in_a_study_as_in_evaluate(demo, tmp_path, new_out):
    for track in demo.tracks:
        (folder := tmp_path / track.split / track.label).mkdir(parents=True, exist_ok=True)
        write_midi(track.notes, folder / track.name)
    write_midi(notes_at([0]), tmp_path / "test" / "rock" / "one hit.mid")
    options = QUICK | {"models": [{"encoder": "beat_grid", "model": "kernel"}]}
    [entry] = groovetree.run_study("beat_grid_conv", tmp_path, out=new_out(), **options)["results"]
    result = groovetree.evaluate(entry["model"], tmp_path)
    assert result["without_class"] == [0, 0, 0, 1]
    right = np.trace(result["confusion"]) / 13
    assert result["scores"]["accuracy"]["mean"] == entry["scores"]["test_accuracy"]["mean"] == right


def test_other_styles_are_trained_on_and_never_scored(demo_folder, tmp_path, new_out):
    folder, out = shutil.copytree(demo_folder, tmp_path / "groove"), new_out()
    assert load_corpus(folder, other_styles=True).classes == ("funk", "jazz", "latin", "rock")
    save_midi(folder / "reggae.mid", looped([*EIGHTHS, (2, 36), (2, 37)]))
    with (folder / "info.csv").open("a") as table:
        table.write("drummer7,session99,reggae,120,beat,4-4,reggae.mid,8,train\n")
    corpus = load_corpus(folder, other_styles=True)
    other = len(corpus.tracks) - 1
    for fold in corpus.folds("take") + corpus.folds("drummer"):
        tracks = corpus.splits(fold)
        assert other not in tracks["validation"]
        assert (other in tracks["train"]) == (fold != ("drummer", 1))
    options = QUICK | {"other_styles": True, "other_weight": 0.5, "yardsticks": True}
    results = groovetree.run_study("beat_grid_conv", folder, out=out, **options)
    assert "other" in groovetree.load_model(results["results"][0]["model"]).classes
    assert results["findings"]["tracks"] == other
    assert call("groovetree", "report", "--out", out).returncode == 0
