"""The rules of evaluation, on whole studies."""

import shutil

import numpy as np
import pytest
from support import QUICK, all_runs, notes_at, stores_in

import groovetree
from encoders.midi import write_midi
from tune.scoring.stored_runs import StoredRuns

pytestmark = pytest.mark.usefixtures("blank_pictures")


def choices(results):
    """All that a study decided, and every score that it decided by."""
    models = results["results"]
    return (
        [(trial["choice"], trial["state"], trial["validation_f1"]) for trial in results["trials"]],
        results["heats"],
        [(m["name"], m["settings"], m["scores"]["validation_f1"]) for m in models],
        [claim["verdict"] for claim in results["claims"]],
        [
            groovetree.load_model(m["model"]).fitted.network.state_dict().popitem()[1].tolist()
            for m in models
        ],
    )


@pytest.mark.parametrize(
    "design",
    [
        {"search": {"width": [2, 4, 8]}, "trials": 2},
        {"models": [{"width": [2, 8]}], "finalists": 1, "calibrate": True},
        {"sweep": {"width": [2, 8]}},
    ],
    ids=["search", "race", "sweep"],
)
def test_permuting_the_test_labels_changes_no_choice(design, demo_folder, new_out, tmp_path):
    folder = shutil.copytree(demo_folder, tmp_path / "data")
    (tmp_path / "s.yaml").write_text("seeds: 1")
    settings = {name: value for name, value in QUICK.items() if name not in ("width", "trials")}
    options = {"out": new_out(), **settings, **design}
    before = groovetree.run_study(tmp_path / "s.yaml", folder, **options)
    following = {",funk,": ",jazz,", ",jazz,": ",latin,", ",latin,": ",rock,", ",rock,": ",funk,"}
    lines = (folder / "info.csv").read_text().splitlines()
    for number, line in enumerate(lines):
        if line.endswith(",test"):
            style = next(style for style in following if style in line)
            lines[number] = line.replace(style, following[style])
    (folder / "info.csv").write_text("\n".join(lines))
    after = groovetree.run_study(tmp_path / "s.yaml", folder, **options)
    assert choices(after) == choices(before)
    assert after["results"][0]["scores"]["test_f1"] != before["results"][0]["scores"]["test_f1"]


@pytest.fixture(scope="module")
def told_by_tempo(tmp_path_factory):
    """Random hits in 18 bars. Only the tempo tells the classes apart."""
    folder, random = tmp_path_factory.mktemp("tempo"), np.random.default_rng(0)
    for number in range(60):
        label, bpm = (("slow", 70), ("fast", 160))[number % 2]
        (folder / label).mkdir(exist_ok=True)
        onsets = np.append(np.arange(72), random.integers(0, 284, 40) / 4)
        pitches = random.choice([36, 38, 42, 51], len(onsets))
        write_midi(notes_at(onsets, pitches, bpm=bpm), folder / label / f"{number}.mid")
    return folder


def test_the_yardstick_knows_the_tempo_only_if_its_model_does(told_by_tempo, new_out):
    settings = QUICK | {"hop": 4, "yardsticks": True, "sweep": {"tempo": [True, False]}}
    results = groovetree.run_study("lrt_lstm", told_by_tempo, out=new_out(), **settings)
    f1 = {model["name"]: model["scores"]["test_f1"]["mean"] for model in results["baselines"]}
    assert f1["boosted trees, tempo True"] == 1
    assert f1["boosted trees, tempo False"] < 0.75


def test_every_bar_is_scored_whatever_the_hop(told_by_tempo, new_out):
    out, settings = new_out(), QUICK | {"bars": 8, "hop": 8, "folds": ["take"], "steps": 2}
    groovetree.run_study("lrt_lstm", told_by_tempo, out=out, **settings)
    stores, starts = stores_in(out), {}
    for run in (run for run in all_runs(stores) if run.data.tags["phase"] != "study"):
        own = StoredRuns(stores).predictions(run.info.run_id)
        starts[run.data.tags["phase"]] = own.first_bar[own.track == own.track[0]].tolist()
    assert starts == {"final": [0, 8, 10], "fold": [0, 4, 8, 12, 14]}


def test_folds_at_four_bars_do_not_choose_between_window_lengths(new_out):
    settings = QUICK | {"sweep": {"bars": [1, 2]}, "folds": ["drummer"], "steps": 2}
    results = groovetree.run_study("lrt_lstm", "demo", out=new_out(), **settings)
    assert results["chosen_by"] == "validation_track_f1"


def test_a_seed_that_fails_pulls_its_model_down(new_out, monkeypatch):
    from lightning_modules import fit as training
    from lightning_modules.checks import DivergedError

    def fit(network, data, *arguments, real=training.fit, **options):
        if data.seed == 1:
            raise DivergedError("the loss diverged")
        return real(network, data, *arguments, **options)

    out = new_out()
    [alone] = groovetree.run_study("lrt_lstm", "demo", out=out, **QUICK)["results"]
    monkeypatch.setattr(training, "fit", fit)  # no setting makes just one seed diverge
    results = groovetree.run_study("lrt_lstm", "demo", out=out, **QUICK | {"seeds": 2})
    score = results["results"][0]["scores"]["test_f1"]
    assert (score["runs"], score["mean"]) == (2, alone["scores"]["test_f1"]["mean"] / 2)
    assert any("seed 1" in line and "failed" in line for line in results["recommendation"])
