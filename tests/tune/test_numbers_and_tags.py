"""One contest for each target, and all that is done with its winner."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest
from planted import planted_tune, write_planted
from support import QUICK, assert_refused, call, results_of, stores_in

import groovetree

MODELS = [
    {"encoder": "statistics", "model": kind, "window": "track"} for kind in ("kernel", "trees")
]
MODELS.append({"encoder": "note_fields", "network": "conv", "width": 8, "layers": 1})
SMALL = {
    "models": MODELS,
    "steps": 30,
    "learning_rate": 0.03,
    "batch_size": 16,
    "finalists": 0,
    "jobs": 0,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_planted(tmp_path_factory.mktemp("planted"), "loud", 48)[0].parent


@pytest.fixture(scope="module")
def out(new_out):
    return new_out()


@pytest.fixture(scope="module")
def number(folder, out):
    return groovetree.run_study("compare", folder, label="level", out=out, **SMALL)


def means(results, metric):
    return {
        m["name"]: m["scores"][metric]["mean"] for m in results["results"] + results["baselines"]
    }


def test_every_kind_of_model_learns_a_number(number):
    correlations, errors = means(number, "cv_spearman"), means(number, "cv_mae")
    assert (number["target"], number["chosen_by"]) == ("number", "cv_spearman")
    assert correlations.pop("mean value") == 0
    assert min(correlations.values()) > 0.6
    assert errors["blend"] < 0.3 * errors["mean value"]
    lead = number["baselines"][0]["minus_first"]["cv_mae"]
    assert (lead["difference"] > 0, lead["verdict"]) == (True, "worse")
    assert "Values</h2>" in Path(number["report"]).read_text()


def test_a_number_is_predicted_and_evaluated(number, folder):
    winner = number["results"][0]
    options = ["--model", winner["model"], "--format", "json"]
    low, loud = results_of(
        call("groovetree", "predict", folder / "0.mid", folder / "1.mid", *options)
    )
    assert list(low) == ["file", "value"]
    assert (low["value"], loud["value"]) == pytest.approx((-1.25, 0.5), abs=0.2)
    scores = groovetree.evaluate(winner["model"], folder, label="level")["scores"]
    assert scores["mae"]["mean"] == pytest.approx(winner["scores"]["test_mae"]["mean"], abs=1e-6)


def test_the_winner_is_a_logged_model_also_once_its_folder_has_moved(
    number, folder, out, tmp_path, monkeypatch
):
    import mlflow

    again = groovetree.run_study("compare", folder, label="level", out=out, **SMALL)
    assert again["logged_model"] == number["logged_model"]
    stores = stores_in(shutil.copytree(out, tmp_path / "moved"))
    logged = stores.mlflow.get_logged_model(number["logged_model"].removeprefix("models:/"))
    assert logged.artifact_location.startswith(tmp_path.as_uri())
    assert {own.key for own in logged.metrics} >= {"cv_spearman", "test_mae"}
    assert not list(tmp_path.rglob("*.pkl"))
    files = [str(folder / "2.mid"), "missing.mid"]
    table = mlflow.pyfunc.load_model(logged.artifact_location).predict(
        pandas.DataFrame({"file": files})
    )
    assert table["value"][0] == groovetree.predict(files, number["results"][0]["model"])[0].value
    assert "No such file" in table["error"][1]


def test_tags_with_vectors_as_a_contestant(folder, out, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, (48, 3))
    vectors = {f"{n}.mid": np.add(noise[n], [n % 2, n % 3 == 0, 0]) for n in range(48)}
    np.savez(tmp_path / "own.npz", **vectors)
    results = groovetree.run_study(
        "compare",
        folder,
        label="tags",
        out=out,
        vectors=tmp_path / "own.npz",
        **SMALL | {"models": MODELS[1:]},
    )
    precisions = means(results, "cv_map")
    assert precisions.pop("tag frequencies") == pytest.approx(5 / 12, abs=0.03)
    assert {"vectors kernel", "vectors linear"} < precisions.keys()
    assert min(precisions.values()) > 0.7

    model = next(m["model"] for m in results["results"] if m["name"] == "vectors kernel")
    command = ["groovetree", "predict", folder / "3.mid", "--model", model, "--format", "json"]
    assert "--vectors" in json.loads(call(*command).stdout)[0]["error"]
    (tmp_path / "new.csv").write_text("Mine\nFile;a;b;c\n3.MID;1,0;0,9;0\n")
    [answer] = results_of(call(*command, "--vectors", tmp_path / "new.csv"))
    assert sorted(answer["tags"]) == list(answer["probabilities"]) == ["Planted", "low"]
    options = ["--study", "compare", "--data", folder, "--jobs", 0, "--out", out]
    assert_refused(
        call("tune", *options, "--vectors", tmp_path / "new.csv"), 1, "0.mid", "no vector"
    )


def test_a_search_goes_by_the_targets_score(folder, out):
    options = QUICK | {"trials": 2, "steps": 2, "encoder": "note_tuple"}
    results = groovetree.run_study("lrt_lstm", folder, label="level", out=out, **options)
    assert [len(trial["by_fold"]) for trial in results["trials"]] == [5, 5]
    assert all(-1 <= trial["cv_spearman"] <= 1 for trial in results["trials"])
    assert results["chosen_by"] == "validation_spearman"


def test_a_class_has_reasons_suspects_and_a_verdict_on_its_shortcut(out, tmp_path):
    folder = write_planted(tmp_path / "data", "loud", 48, bpm_of_planted=80)[0].parent
    table = folder / "labels.csv"
    table.write_text(table.read_text().replace("\n7.mid,planted", "\n7.mid,plain"))
    options = SMALL | {"models": MODELS[:1], "yardsticks": False}
    for tempo in (True, False):
        results = groovetree.run_study("compare", folder, out=out, tempo=tempo, **options)
        [warning] = [line for line in results["recommendation"] if "tempo alone" in line]
        assert ("hardly leans" in warning) != tempo
    suspects = pandas.read_csv(Path(results["report"]).with_name("label_suspects.csv"))
    assert (len(suspects), *suspects.iloc[0][:3]) == (48, "7.mid", "plain", "planted")
    assert all(own["signs"] and own["held_out"] > 0.9 for own in results["contrasts"])

    notes, bar = planted_tune(99, "loud")
    [answer] = groovetree.predict(notes, results["results"][0]["model"], explain=True)
    assert answer.explanation.features[0].feature.startswith("dynamics")
    assert {own.first_bar for own in answer.explanation.bars[:2]} == {bar, bar + 1}
