"""A small sweep with folds, from the command to its pages in a real browser."""

import csv
import json
import shutil
import signal

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import (
    all_runs,
    all_trials,
    assert_refused,
    call,
    finish,
    free_port,
    is_listening,
    require,
    results_of,
    start,
    stores_in,
    wait_for,
)

from datamodules.targets.scores import macro_f1
from lightning_modules.settings import RunSettings
from tune.report.exports import as_csv, as_latex, as_markdown
from tune.report.writer import draw_report
from tune.scoring.predictions import Predictions
from tune.scoring.results import Results
from tune.scoring.stored_runs import StoredRuns

TREES, ROLLS = "lrt_tbpe transformer", "roll30 lstm"
DESCRIPTION = "<script>document.title = 'ran'</script> $x^$"
STUDY = {
    "description": DESCRIPTION,
    "settings": {"layers": 1, "bars": 2, "steps": 20, "batch_size": 16, "checks": 2},
    "models": [{"encoder": "lrt_tbpe"}, {"encoder": "roll30", "network": "lstm"}],
    "sweep": {"width": [4, 16]},
    "folds": ["drummer"],
    "seeds": 1,
    "claims": [{"claim": "It learns", "model": "boosted trees", "beats": "majority class"}],
}


@pytest.fixture(scope="module")
def sweep(new_out):
    out = new_out()
    (out / "small.yaml").write_text(json.dumps(STUDY))
    command = ["--study", out / "small.yaml", "--data", "demo", "--out", out, "--json", "--jobs", 0]
    return results_of(call("tune", *command)), out


@pytest.fixture(scope="module")
def browser():
    chromium = require(shutil.which("chromium"), "install Chromium to test the pages")
    with sync_playwright() as playwright:
        # Only loopback resolves, so a page can reach nothing else.
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[only_here])
        expect.set_options(timeout=30_000)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    return browser.new_page(viewport={"width": 1500, "height": 1000})


def test_yardsticks_and_claims_stand_beside_the_networks(sweep):
    results, _ = sweep
    trees, majority = results["baselines"]
    assert len(results["results"]) == 4
    assert trees["scores"]["test_f1"]["mean"] > 0.85
    assert majority["scores"]["test_track_f1"]["mean"] == pytest.approx(0.4 / 4)
    assert (results["chosen_by"], results["claims"][0]["verdict"]) == ("drummer_f1", "holds")


def test_folds_pool_four_bar_windows_of_train_and_validation(sweep, demo):
    results, out = sweep
    stores, entry = stores_in(out), results["results"][0]
    runs = [r for r in all_runs(stores) if r.data.tags["phase"] == "fold"]
    runs = [r.info.run_id for r in runs if r.data.tags["model"] == entry["name"]]
    pooled = Predictions.join([StoredRuns(stores).predictions(run_id) for run_id in runs])
    tracks = np.concatenate([demo.split("train"), demo.split("validation")])
    assert len(pooled.label) == len(demo.scored_windows(RunSettings(), tracks))
    assert set(pooled.track) == {demo.tracks[index].name for index in tracks}
    assert entry["scores"]["drummer_f1"]["mean"] == pytest.approx(macro_f1(pooled.confusion()))
    for run_id in runs:  # one check, at the end, leaves no checkpoint to pick
        checks = stores.mlflow.get_metric_history(run_id, "curve/validation_f1")
        assert [check.step for check in checks] == [20]


def test_a_series_is_f1_against_parameters(sweep):
    results, out = sweep
    stores = stores_in(out)
    series = {r.info.run_name: r for r in all_runs(stores) if r.data.tags["phase"] == "series"}
    assert set(series) == {TREES, ROLLS}
    curve = stores.mlflow.get_metric_history(series[ROLLS].info.run_id, "test_f1_by_parameters")
    assert sorted((point.step, point.value) for point in curve) == [
        (entry["parameters"], entry["scores"]["test_f1"]["mean"])
        for entry in sorted(results["results"], key=lambda entry: entry["parameters"])
        if entry["series"] == ROLLS
    ]


def test_the_report_is_redrawn_without_training(sweep):
    results, out = sweep
    folder, trials = out / "reports" / "small", len(all_trials(stores_in(out)))
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    assert call("groovetree", "report", "--out", out).stdout.strip() == results["report"]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert {"sweep.png", "confusion.png", "table.md", "table.tex"} < set(before)
    assert len(all_trials(stores_in(out))) == trials
    rows = list(csv.DictReader((folder / "table.csv").read_text().splitlines()))
    assert float(rows[1]["test_f1_mean"]) == results["results"][1]["scores"]["test_f1"]["mean"]
    assert_refused(call("groovetree", "report", "smal", "--out", out), 1, "'smal'", "use small")
    assert_refused(call("groovetree", "ui", "--out", out / "reports"), 1, "holds no study", "--out")


def test_the_parent_run_shows_the_best_model_and_holds_the_report(sweep):
    results, out = sweep
    best = max(results["results"], key=lambda entry: entry["scores"]["drummer_f1"]["mean"])
    client = stores_in(out).mlflow
    parent = client.get_run(results["run_id"])
    assert best is results["results"][0]
    assert parent.data.metrics["test_f1"] == best["scores"]["test_f1"]["mean"]
    shown = [parent.data.tags[name] for name in ("model", "chosen.width")]
    assert shown == [best["name"], str(best["settings"]["width"])]
    files = {file.path for file in client.list_artifacts(results["run_id"], "report")}
    assert "report/index.html" in files
    for run in map(client.get_run, (results["run_id"], best["run_ids"][0])):
        assert run.inputs.dataset_inputs[0].dataset.digest == results["data_fingerprint"]
    assert run.info.run_name.startswith(f"width {best['settings']['width']}, ")


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("worse", "It is clearly better than"),
        ("better", "It is clearly worse than"),
        ("no clear difference", "This data can't tell it apart from"),
        ("no verdict", "One seed gives no verdict against"),
    ],
)
def test_a_reports_words_and_tables_agree(sweep, page, monkeypatch, verdict, words):
    for step in ("as_png", "joined"):  # pictures are slow, and not looked at here
        monkeypatch.setattr(f"tune.report.panels.{step}", lambda _: b"")
    results = Results.model_validate(sweep[0])
    for model in results.results[1], results.baselines[0]:
        model.minus_first["drummer_f1"].verdict = verdict
    page.set_content(draw_report(results, StoredRuns(stores_in(sweep[1])))["index.html"].decode())
    said = [line for line in page.locator("p").all_inner_texts() if line.startswith(words)]
    rows = page.locator("h2:has-text('Against') ~ .wide").first.locator("tbody tr").all()
    assert len(rows) == 5
    for name, deciding, *_ in (row.locator("td").all_inner_texts() for row in rows):
        assert any(name in line for line in said) == deciding.endswith(f"] {verdict}"), name
    assert sum(results.results[1].name in line for line in said) == 1


def test_names_stay_text_in_every_table(sweep):
    results = Results.model_validate(sweep[0])
    results.first.name = r"=a|<b>_50%\x"
    assert as_csv(results).splitlines()[1].startswith("'=a")
    assert r"=a\|\<b\>\_50%\\x" in as_markdown(results)
    assert r"\_50\%\textbackslash x" in as_latex(results)


def test_the_report_in_a_browser(sweep, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((sweep[1] / "reports" / "small" / "index.html").as_uri())
    assert page.title() == "small on generated demo grooves"
    expect(page.get_by_text(DESCRIPTION)).to_be_visible()
    expect(page.get_by_role("cell", name=f"{ROLLS}, width 16").first).to_be_visible()
    expect(page.get_by_role("heading", name="label mistakes")).to_be_visible()
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) >= 7
    assert min(widths) > 300
    assert page.locator("pre code").inner_text().startswith("groovetree predict --model /")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert min(image.bounding_box()["width"] for image in page.locator("img").all()) > 340
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_mlflow_overlays_the_series_in_a_browser(sweep, page):
    out, port = sweep[1], free_port()
    server = start("groovetree", "ui", "--out", out, "--port", port)
    try:
        wait_for(lambda: is_listening(port))
        processes = psutil.Process(server.pid).children(recursive=True)
        sockets = [c for process in processes for c in process.net_connections()]
        assert {c.laddr.ip for c in sockets if c.status == "LISTEN"} == {"127.0.0.1"}

        page.goto(next(line for line in server.stderr if "small:" in line).split()[-1])
        for name in ("small on generated demo grooves", TREES, ROLLS):
            expect(page.get_by_role("link", name=name, exact=True)).to_be_visible()
        expect(page.get_by_role("columnheader", name="validation_f1").first).to_be_visible()
        top = page.locator("[row-index='0']").get_by_role("link").first
        expect(top).to_have_text("boosted trees")
        page.goto(f"{page.url}&compareRunsMode=CHART")
        page.get_by_placeholder("Search metric charts").fill("validation_f1_by_parameters")
        chart = page.get_by_test_id("experiment-view-compare-runs-card")
        expect(chart).to_have_count(1)
        expect(chart.locator(".scatterlayer .js-line").first).to_be_attached()
        lines = chart.locator(".js-plotly-plot").evaluate("plot => plot.data.map(line => line.x)")
        series = Results.model_validate(sweep[0]).series.values()
        sizes = {tuple(point.parameters for point in points) for points in series}
        assert {tuple(line) for line in lines if line} == sizes
    finally:
        server.send_signal(signal.SIGINT)
        finish(server)
    wait_for(lambda: not is_listening(port), seconds=20)
