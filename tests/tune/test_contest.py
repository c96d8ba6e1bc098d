"""`compare`: models chosen on folds and blended, from the command to the saved model."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import all_runs, assert_refused, call, results_of, stores_in

import groovetree
from tune.definition.study_files import load_study
from tune.planning.adapting import adapt
from tune.planning.cost import Estimator
from tune.planning.samples import Samples

pytestmark = pytest.mark.usefixtures("blank_pictures")
ROWS = [
    {"encoder": "statistics", "model": "kernel", "window": "track"},
    {"encoder": "patterns", "model": "linear", "window": "track"},
]
NETWORK = {"encoder": "note_fields", "network": "conv", "window": "notes", "width": 8, "steps": 8}
FAR_TOO_LARGE = {"encoder": "roll50", "width": 512, "layers": 8}
PLAIN = {"jobs": 0, "models": ROWS, "finalists": 0, "yardsticks": False}


@pytest.fixture(scope="module")
def contest(demo_folder, new_out):
    out, models = new_out(), [*ROWS, NETWORK | {"vary_playing": 1}, FAR_TOO_LARGE]
    return groovetree.run_study("compare", demo_folder, out=out, jobs=0, models=models), out


def test_the_blend_comes_first_and_what_is_too_slow_is_not_judged(contest):
    results, _ = contest
    blend, *singles = results["results"]
    assert (blend["name"], results["chosen_by"]) == ("blend", "cv_track_f1")
    assert blend["members"].keys() == {"statistics kernel", "patterns linear"}
    assert blend["scores"]["cv_accuracy"]["mean"] > 0.9
    assert singles[-1]["name"] == "note_fields conv"
    assert singles[-1]["minus_first"]["cv_track_f1"]["verdict"] == "no verdict"
    assert results["baselines"][0]["minus_first"]["cv_track_f1"]["verdict"] == "worse"
    assert results["not_judged"]["roll50 transformer"] > 60
    assert "Not judged within the budget: roll50 transformer" in " ".join(results["recommendation"])


def test_each_saved_model_gives_the_test_scores_of_its_run(contest, demo_folder):
    for model in contest[0]["results"]:
        scores = groovetree.evaluate(model["model"], demo_folder, on="test")["scores"]
        for name in ("accuracy", "track_f1", "f1"):
            assert scores[name]["mean"] == pytest.approx(model["scores"][f"test_{name}"]["mean"])


def test_the_report_has_methods_and_can_be_redrawn(contest):
    results, out = contest
    folder = Path(results["report"]).parent
    text = (folder / "methods.txt").read_text()
    assert all(words in text for words in ("5-fold", "kernel ridge regression", "test tracks"))
    assert "accuracy on folds" in (folder / "table.tex").read_text()
    page = Path(results["report"]).read_text()
    shutil.rmtree(folder)
    assert call("groovetree", "report", "--out", out).returncode == 0
    assert Path(results["report"]).read_text() == page


def test_another_model_extends_a_contest(contest, demo_folder):
    results, out = contest
    models = [*ROWS, {"encoder": "beat_grid", "model": "kernel", "window": "track"}]
    again = groovetree.run_study("compare", demo_folder, out=out, jobs=0, models=models, minutes=9)
    before, after = ({m["name"]: m["run_ids"] for m in r["results"]} for r in (results, again))
    assert after["patterns linear"] == before["patterns linear"]
    assert after["blend"] != before["blend"]


def test_the_test_labels_choose_nothing(demo, demo_folder, new_out, tmp_path):
    def study(shift):
        data = shutil.copytree(demo_folder, tmp_path / str(shift), ignore=lambda *_: ["info.csv"])
        with (data / "labels.csv").open("w") as table:
            rows = [["file", "label", "split"]]
            for track, label in zip(demo.tracks, demo.labels, strict=True):
                label = (label + shift * (track.split == "test")) % 4
                rows.append([track.name, demo.classes[label], track.split])
            csv.writer(table).writerows(rows)
        return groovetree.run_study("compare", data, out=new_out(), **PLAIN)["results"][0]

    right, wrong = study(0), study(1)
    assert right["members"] == wrong["members"]
    assert right["scores"]["cv_track_f1"] == wrong["scores"]["cv_track_f1"]
    assert wrong["scores"]["test_accuracy"]["mean"] < 0.2 < right["scores"]["test_accuracy"]["mean"]


@pytest.mark.parametrize(
    ("option", "has_test", "seen", "folds"),
    [("--no-test", False, False, 5), ("--train-on-all", True, True, 5), ("--cv=3", False, True, 3)],
)
def test_what_the_test_split_is_used_for(demo, demo_folder, new_out, option, has_test, seen, folds):
    out = new_out()
    changes = [f"--set=models={ROWS[:1]}", "--set=finalists=0", "--set=yardsticks=false"]
    command = ["--study", "compare", "--data", demo_folder, "--out", out, "--jobs", 0, "--json"]
    results = results_of(call("tune", *command, *changes, option))
    [model] = results["results"]
    logged = {name for run in all_runs(stores_in(out)) for name in run.data.metrics}
    assert ("test_accuracy" in model["scores"], "test_f1" in logged) == (has_test, has_test)
    test_tracks = demo.notes_of(demo.split("test"))
    saved = groovetree.load_model(model["model"])
    assert np.array_equal(saved.has_seen(test_tracks), [seen] * len(test_tracks))
    assert len(saved.fitted.parts[0][1].points) == 64 - len(test_tracks) * (not seen)
    assert results["cross_validation"]["folds"] == folds
    assert results["cross_validation"]["tracks"] == 64 - len(test_tracks) * (folds == 5)


def test_any_study_can_leave_the_test_split_alone_and_have_other_models(demo_folder, new_out):
    settings = {"model": "kernel", "trials": 0, "score_test": False, "yardsticks": False}
    results = groovetree.run_study("beat_grid_conv", demo_folder, out=new_out(), jobs=0, **settings)
    assert list(results["results"][0]["scores"]) == ["validation_f1"]
    assert results["results"][0]["scores"]["validation_f1"]["mean"] > 0.8


def test_the_budget_decides_how_many_models_are_judged(demo):
    def judged(minutes):
        study = load_study("compare", [f"minutes={minutes}"])
        study, left = adapt(study, demo, Estimator(Samples(demo)))
        return [model["name"] for model in study.models], left

    few, some, every = judged(0.01), judged(3), judged(1000)
    assert few[0] == ["statistics kernel", "patterns linear"]
    assert "beat_grid conv, augmented" in some[0]
    assert {*some[0], *some[1]} == set(every[0])
    assert not every[1]
    assert not any("transposed" in name for name in every[0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["compare", "--cv", 1], "two folds"),
        (["lrt_transformer", "--cv", 5], "--trials 0"),
        (["drums_best", "--set", "encoder=patterns"], "no steps for a network"),
        (["drums_best", "--set", "window=track"], "whole track"),
        (["compare", "--set", "without=harmonies"], "harmony"),
    ],
)
def test_mistakes_are_named(options, words):
    assert_refused(call("tune", "--study", *options), 2, words)
