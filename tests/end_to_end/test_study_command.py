import json
import resource
import shutil
from pathlib import Path

import numpy as np
import optuna
import pytest
from forked import Forked
from sklearn.metrics import f1_score
from support import (
    NO_YARDSTICKS,
    TINY,
    all_runs,
    all_trials,
    assert_nothing_running,
    assert_refused,
    call,
    finish,
    results_of,
    run,
    save_midi,
    stores_in,
)

from lightning_modules.saved_model import SavedModel
from tune.scoring.stored_runs import StoredRuns

SEARCH = ["--study", "lrt_transformer", "--data", "demo", "--set", "steps=60", "--trials", 2]
SEARCH += ["--set", "search.layers=[1, 2]", "--set", "width=32", "--set", "batch_size=32"]
SEARCH += ["--set", "folds=[]", "--set", "trial_steps=4", "--set", "members=1"]
ONE_RUN = ["--study", "lrt_lstm", "--trials", 0, "--seeds", 1, "--steps", 4, "--json", *TINY]
ONE_RUN += NO_YARDSTICKS


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "configs").mkdir()
    (home / "configs" / "lrt_transformer.yaml").write_text("not: ours")
    out = home / "my résults 100%"
    done = run("tune", *SEARCH, "--seeds", 2, "--out", out, "--json", cwd=home)
    assert sorted(path.name for path in home.iterdir()) == ["configs", out.name]
    return results_of(done), out, done.stderr


def test_it_learns_the_demo_and_says_that_it_is_generated(study):
    results, _, log = study
    [entry] = results["results"]
    assert (results["study"], results["data"]) == ("lrt_transformer", "generated demo grooves")
    assert (entry["encoder"], entry["network"]) == ("lrt_tbpe", "transformer")
    assert entry["windows_trained"] == 2 * 60 * 32
    assert entry["scores"]["test_f1"]["runs"] == 2
    assert entry["scores"]["test_f1"]["mean"] > 0.85
    assert all(text in log for text in ("generated", "Expect about", " left", "groovetree ui"))


def test_mlflow_holds_each_run_under_one_parent(study):
    results, out, _ = study
    stores = stores_in(out)
    children = [r for r in all_runs(stores) if r.data.tags["phase"] == "final"]
    assert len(children) == 2
    assert len(all_trials(stores)) == len(all_runs(stores)) - 1 == 4 + 2  # with the yardsticks
    assert_nothing_running(stores)
    for child in children:
        tags, metrics = child.data.tags, child.data.metrics
        assert tags["mlflow.parentRunId"] == results["run_id"]
        assert tags["data_fingerprint"] == results["data_fingerprint"]
        assert (tags["data"], child.data.params["width"]) == ("generated demo grooves", "32")
        assert {"version.torch", "version.groovetree", "groovetree.code"} <= set(tags)
        assert {"parameters", "data_fraction", "validation_class_f1/jazz", "test_f1"} <= set(
            metrics
        )
        curve = stores.mlflow.get_metric_history(child.info.run_id, "curve/train_loss")
        assert curve[0].value > curve[-1].value
        files = {file.path for file in stores.mlflow.list_artifacts(child.info.run_id)}
        assert {"model.safetensors", "confusion.png"} <= files


def test_trials_are_scored_by_track_on_folds_and_open_in_optuna(study, demo):
    results, out, _ = study
    stores, trials = stores_in(out), results["trials"]
    name = f"groovetree-1/lrt_transformer/{results['run_id']}/search"
    search = optuna.load_study(study_name=name, storage=stores.optuna)
    assert {trial.value for trial in search.trials} == {trial["cv_track_f1"] for trial in trials}
    for trial in search.trials:
        assert len(trial.intermediate_values) == len(demo.folds("take")) > 1
        scored = StoredRuns(stores).predictions(trial.user_attrs["run_id"]).by_track()
        assert set(scored.track) == {track.name for track in demo.tracks if track.split != "test"}
        f1 = f1_score(scored.label, scored.outputs.argmax(1), average="macro")
        assert trial.value == pytest.approx(f1)
    best = max(range(2), key=lambda number: trials[number]["cv_track_f1"])
    assert trials[best]["choice"].items() <= results["results"][0]["settings"].items()
    assert f"chose trial {best}" in Path(results["report"]).read_text()


def test_the_manuals_way_into_optuna(study, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "search.md").read_text("utf-8")
    (tmp_path / "mlruns").symlink_to(study[1])
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0], {})
    assert "'layers':" in capsys.readouterr().out
    assert (tmp_path / "search.png").exists()


def test_the_saved_model_gives_the_probabilities_that_were_scored(study, demo):
    results, out, _ = study
    [entry] = results["results"]
    scored = StoredRuns(stores_in(out)).predictions(entry["run_ids"][0])
    model = SavedModel.load(entry["model"])
    for track in demo.tracks:
        if track.split != "train":
            expected = scored.outputs[scored.track == track.name]
            np.testing.assert_allclose(model.predict_windows([track.notes])[1], expected, atol=1e-5)


def test_the_same_command_trains_nothing_and_prints_a_table(study):
    results, out, _ = study
    done = call("tune", *SEARCH, "--seeds", 2, "--out", out, "--jobs", 0)
    assert "Every run was done before" in done.stderr
    assert "generated demo grooves" in done.stdout
    assert f"{results['results'][0]['scores']['test_f1']['mean']:.3f} ±" in done.stdout


def test_changed_data_and_deleted_runs_are_never_reused(demo_folder, new_out, tmp_path):
    folder, out = shutil.copytree(demo_folder, tmp_path / "data"), new_out()

    def once():
        results = results_of(call("tune", *ONE_RUN, "--jobs", 0, "--data", folder, "--out", out))
        return results["run_id"], *results["results"][0]["run_ids"]

    first = once()
    client = stores_in(out).mlflow
    client.delete_run(first[1])
    second = once()
    assert (second[0] == first[0], second[1] == first[1]) == (True, False)
    save_midi(folder / "rock_0.mid", [(0, 36)])
    third = once()
    assert not set(third) & set(second)
    pages = call("groovetree", "report", "--out", out).stdout.split()
    assert [page.split("/")[-2] for page in pages] == ["lrt_lstm", "lrt_lstm-2"]
    client.delete_experiment(client.get_run(third[0]).info.experiment_id)
    assert not set(once()) & set(third)


@pytest.mark.parametrize(
    ("search", "jobs", "cause"),
    [
        ({"learning_rate": [0.004, 1e30]}, 0, "diverged"),
        ({"batch_size": [8, 8192]}, 1, "out of memory"),
    ],
)
def test_a_trial_that_diverges_or_runs_out_of_memory_fails_alone(new_out, search, jobs, cause):
    out = new_out()
    study = out / "risky.yaml"
    settings = {"network": "lstm", "width": 128, "layers": 2, "bars": 8, "steps": 2}
    settings |= {"batch_size": 8}
    study.write_text(json.dumps({"settings": settings, "search": search, "trials": 2, "seeds": 1}))
    arguments = ["--study", study, "--data", "demo", "--out", out, "--jobs", jobs, "--json"]
    limits = {resource.RLIMIT_DATA: 2 * 2**30}
    done = finish(Forked("tune", *arguments, *NO_YARDSTICKS, limits=limits))
    settings = results_of(done)["results"][0]["settings"]
    assert (settings["learning_rate"], settings["batch_size"]) == (0.004, 8)
    assert cause in done.stderr
    assert [r.info.status for r in all_runs(stores_in(out))].count("FAILED") == 1


def test_mistakes_get_one_line(demo_folder, tmp_path):
    def tune(*arguments):
        return call("tune", "--jobs", 0, "--out", tmp_path / "out", "--study", *arguments)

    assert_refused(tune("lrt_transfomer"), 2, "did you mean lrt_transformer", "--list")
    assert_refused(tune("lrt_lstm", "--set", "widht=8"), 2, "widht", "did you mean width")
    assert_refused(tune("lrt_lstm", "--trails", 3), 2, "--trails", "--help")
    assert_refused(tune("lrt_lstm", "--data", tmp_path / "gone"), 1, "gone", "no such folder")
    folder = shutil.copytree(demo_folder, tmp_path / "data")
    (folder / "jazz_1.mid").write_bytes((folder / "jazz_1.mid").read_bytes()[:99])
    assert_refused(tune("lrt_lstm", "--data", folder), 1, "jazz_1.mid", "cut short", "export")
    assert not (tmp_path / "out").exists()


def test_the_list_of_studies():
    assert {"lrt_lstm", "lrt_transformer"} <= set(call("tune", "--list").stdout.split())
