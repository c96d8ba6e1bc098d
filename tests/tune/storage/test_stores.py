"""A study's folder when it is moved, copied, damaged or old."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, all_runs, all_trials, assert_refused, call, stores_in

import groovetree
from tune.scoring.stored_runs import StoredRuns


def study(out, **changes):
    return groovetree.run_study("lrt_lstm", "demo", out=out, **QUICK | changes)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def artifact(out, run_id, name):
    return out / "artifacts" / run_id / "artifacts" / name


@pytest.fixture(scope="module")
def original(new_out):
    out = new_out()
    return study(out), out


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original[1], tmp_path / "a copy, 100%")


def test_extending_a_copy_leaves_the_original_alone(original, copy):
    results, out = original
    before = contents(out)
    extended = study(copy, seeds=2)
    assert contents(out) == before
    assert extended["results"][0]["run_ids"][0] == results["results"][0]["run_ids"][0]
    assert Path(extended["results"][0]["model"]).is_relative_to(copy)
    assert all(run.info.artifact_uri.startswith(copy.as_uri()) for run in all_runs(stores_in(copy)))


def test_a_users_own_experiment_keeps_its_artifacts_where_they_are(copy, tmp_path):
    elsewhere = (tmp_path / "mine" / "artifacts").as_uri()
    stores_in(copy).mlflow.create_experiment("mine", elsewhere)
    assert stores_in(copy).mlflow.get_experiment_by_name("mine").artifact_location == elsewhere


@pytest.mark.parametrize("name", ["model.safetensors", "predictions.json"])
def test_a_damaged_artifact_is_made_anew_and_replaces_no_good_model(original, copy, name):
    [model] = original[0]["results"]
    [run_id], kept = model["run_ids"], copy / Path(model["model"]).relative_to(original[1])
    good, path = kept.read_bytes(), artifact(copy, run_id, name)
    path.write_bytes(path.read_bytes().replace(b"1", b"2"))  # it may still parse
    if name == "model.safetensors":
        with pytest.raises(groovetree.InputError, match=r"damaged or missing.*command again"):
            groovetree.load_model(run_id, out=copy)
        assert call("groovetree", "report", "--out", copy).returncode == 0
    else:
        assert_refused(call("groovetree", "report", "--out", copy), 1, name, "command again")
    [again] = study(copy)["results"]
    assert (again["scores"], kept.read_bytes()) == (model["scores"], good)
    assert again["run_ids"] != [run_id]


@pytest.mark.parametrize("name", ["mlflow.db", "optuna.db"])
@pytest.mark.parametrize(("kept_bytes", "junk"), [(0, 0), (0, 9000), (8192, 9000)])
def test_a_damaged_database_is_named_with_a_way_out(copy, name, kept_bytes, junk):
    (copy / name).write_bytes((copy / name).read_bytes()[:kept_bytes] + b"x" * junk)
    with pytest.raises(groovetree.InputError, match=f"{name} is damaged.*move it away"):
        study(copy)


def test_a_study_starts_over_once_a_database_is_moved_away(original, copy):
    (copy / "optuna.db").unlink()
    assert study(copy)["results"][0]["scores"] == original[0]["results"][0]["scores"]


@pytest.fixture
def store_of_0_1(tmp_path):
    """Written by 0.1.0 in another folder: two widths, with a hop that leaves bars over."""
    with zipfile.ZipFile(Path(__file__).parents[2] / "stored" / "store_v1.zip") as archive:
        archive.extractall(tmp_path / "moved")
    [file] = (tmp_path / "moved").rglob("results.json")
    return json.loads(file.read_bytes()), tmp_path / "moved"


def test_a_moved_store_of_the_first_release_gives_its_report(store_of_0_1):
    results, out = store_of_0_1
    page = Path(call("groovetree", "report", "--out", out).stdout.strip()).read_text()
    for model in results["results"] + results["baselines"]:
        score = model["scores"]["test_f1"]
        assert "{:.3f} [{:.2f}, {:.2f}]".format(score["mean"], *score["interval"]) in page
    assert "It learns" in page
    assert f"--model {out / 'models'}" in page
    assert len(all_trials(stores_in(out))) == 4
    with closing(sqlite3.connect(out / "mlflow.db")) as database:
        places = database.execute("SELECT artifact_uri FROM runs").fetchall()
    assert all(place.startswith(out.as_uri()) for (place,) in places)


def test_its_models_give_the_probabilities_that_it_stored(store_of_0_1, demo):
    results, out = store_of_0_1
    [run_id] = results["results"][0]["run_ids"]
    stored = StoredRuns(stores_in(out)).predictions(run_id)
    for model in (groovetree.load_model(name, out=out) for name in (run_id, results["run_id"])):
        for track in (track for track in demo.tracks if track.split != "train"):
            expected = stored.outputs[stored.track == track.name]
            np.testing.assert_allclose(model.predict_windows([track.notes])[1], expected, atol=1e-5)
