"""A race on a folder of classes, and the melody task, from the command to the saved model."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import mido
import pytest
from sklearn.metrics import roc_auc_score
from support import QUICK, all_runs, assert_refused, call, results_of, save_midi, stores_in

import groovetree
from encoders.trees.grammar_file import BUILT_IN

ODD = "r&b <b>, $x^$"


@pytest.fixture(scope="module")
def race(tmp_path_factory, demo_folder, new_out):
    home = tmp_path_factory.mktemp("race")
    for path in demo_folder.glob("*.mid"):
        style = path.name.partition("_")[0]
        target = home / "data" / (ODD if style == "funk" else style)
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    (home / "data" / "rock" / "broken.mid").write_text("")
    new_out().rename(home / "out")
    models = [
        {"encoder": "beat_grid", "network": ["conv", "gru"]},
        {"name": "frozen", "encoder": "lrt", "learning_rate": 1e-9},
    ]
    grammar = home / "wide.yaml"
    grammar.write_text(BUILT_IN.read_text().replace("rule_count: 15", "rule_count: 20"))
    settings = {"models": models, "finalists": 2, "seeds": 2, "minutes": 0.08, "grammar": grammar}
    settings |= {"choose_on": "validation", "blend": 0, "hop": 1}
    results = groovetree.run_study("compare", home / "data", out=home / "out", jobs=0, **settings)
    grammar.unlink()
    return results, home


def test_the_best_heats_go_on_and_the_winner_is_tried_on_half_of_the_tracks(race):
    results, home = race
    winner, second, half = results["results"]
    assert len(results["heats"]) == 3
    assert {winner["name"], second["name"]} == {"beat_grid conv", "beat_grid gru"}
    assert winner["scores"]["validation_f1"]["mean"] >= second["scores"]["validation_f1"]["mean"]
    assert (half["network"], half["data_fraction"]) == (winner["network"], 0.5)
    assert winner["scores"]["test_f1"]["mean"] > 0.8
    assert 16 < winner["settings"]["steps"] < 200
    runs = [r.data for r in all_runs(stores_in(home / "out")) if r.data.tags["phase"] != "study"]
    assert [r.tags["phase"] for r in runs].count("final") == 6
    assert not any("test_f1" in r.metrics for r in runs if r.tags["phase"] == "search")


def test_the_recommendations_command_runs(race):
    results, home = race
    text = " ".join(results["recommendation"])
    assert f"Use {results['results'][0]['name']}." in text
    assert "clearly better than the majority class" in text
    assert "half of the training tracks" in text
    command = shlex.split(results["recommendation"][-1].removeprefix("To use it: "))[:-1]
    [answer] = results_of(call(*command, home / "data" / ODD / "funk_0.mid", "--format", "json"))
    assert answer["label"] == ODD


def test_a_run_id_names_a_model_that_carries_its_grammar(race):
    results, home = race
    [by_path] = groovetree.predict(
        home / "data" / "jazz" / "jazz_0.mid", results["results"][0]["model"]
    )
    for run_id in (results["run_id"], results["results"][0]["run_ids"][0]):
        model = groovetree.load_model(run_id, out=home / "out")
        assert groovetree.predict(by_path.file, model) == [by_path]
    assert json.loads(model.settings.grammar)["rule_count"] == 20
    with pytest.raises(groovetree.InputError, match=r"no run 0+ with a model"):
        groovetree.load_model("0" * 32, out=home / "out")


def test_evaluate_leaves_out_what_the_model_has_seen(race):
    results, home = race
    winner = results["results"][0]
    scores = groovetree.evaluate(winner["model"], home / "data")["scores"]
    first_seed = stores_in(home / "out").mlflow.get_run(winner["run_ids"][0])
    assert scores["f1"]["mean"] == pytest.approx(first_seed.data.metrics["test_f1"])
    assert groovetree.evaluate(winner["model"], home / "data", on="all")["seen_in_training"] > 50


def test_the_report_carries_the_findings_as_text(race):
    page = Path(race[0]["report"]).read_text()
    assert all(text in page for text in ("Recommendation", "Shortcuts", "rock/broken.mid"))
    assert "r&amp;b &lt;b&gt;" in page
    assert ODD not in page


def test_the_melody_task_on_generated_tunes(new_out, melody_folder):
    out = new_out()
    options = ["--seeds", 1, "--steps", 40, "--out", out, "--jobs", 0, "--json"]
    results = results_of(call("tune", "--study", "melody_best", "--data", "demo", *options))
    [entry], folder = results["results"], out / "reports" / "melody_best"
    assert results["data"] == "generated demo melodies"
    assert min(entry["scores"][name]["mean"] for name in ("generator_auc", "test_auc")) > 0.9
    assert set(entry["test_auc_by_source"]) == {"jumper", "leaper", "stepper", "walker"}
    assert "jumper (unseen)" in (folder / "index.html").read_text()
    assert (folder / "roc.png").exists()

    rows = list(csv.DictReader((folder / "scores" / "note_context_lstm.csv").open()))
    is_ai, scores = (
        [int(row["file_name"][:3]) % 2 for row in rows],
        [float(row["score"]) for row in rows],
    )
    assert roc_auc_score(is_ai, scores) == pytest.approx(entry["scores"]["test_auc"]["mean"])
    answers = groovetree.predict([melody_folder / row["file_name"] for row in rows], entry["model"])
    assert [answer.probabilities["ai"] for answer in answers] == pytest.approx(scores, abs=1e-5)


def test_a_melody_study_never_falls_back_to_other_data(tmp_path):
    done = call("tune", "--study", "melody_resolution", "--out", tmp_path, "--jobs", 0)
    assert_refused(done, 2, "--data", "demo")


def test_a_study_of_whole_arrangements_ends_in_a_model_that_reads_them(
    demo_folder, new_out, tmp_path
):
    for path in demo_folder.glob("*.mid"):
        drums, band = mido.MidiFile(path), tmp_path / "band" / path.name[:4] / path.name
        band.parent.mkdir(parents=True, exist_ok=True)
        bass = save_midi(band, [(0, 36), (3, 43)], ticks_per_beat=1080, channel=1, beats=2)
        drums.tracks += mido.MidiFile(bass).tracks
        drums.save(band)
    said = " ".join(groovetree.load_corpus(tmp_path / "band", instrument="drums").remarks)
    assert "leaves out 128 pitched notes of 64 files" in said
    settings = QUICK | {"instrument": "all", "yardsticks": True, "transpose": 2}
    results = groovetree.run_study("remi_conv", tmp_path / "band", out=new_out(), **settings)
    assert results["baselines"][0]["scores"]["test_f1"]["mean"] > 0.8
    [answer] = groovetree.predict(band, results["results"][0]["model"])
    assert (answer.error, answer.remarks) == (None, ())
