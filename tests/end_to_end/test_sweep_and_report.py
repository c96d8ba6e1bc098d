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
    finish,
    free_port,
    is_listening,
    require,
    results_of,
    run,
    start,
    stores_in,
    wait_for,
)

from tune.report.tables import as_csv, as_latex, as_markdown
from tune.scoring.predictions import Predictions, macro_f1
from tune.scoring.results import read_predictions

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
def sweep(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    (out / "small.yaml").write_text(json.dumps(STUDY))
    command = ["--study", out / "small.yaml", "--data", "demo", "--out", out, "--json"]
    return results_of(run("tune", *command)), out


@pytest.fixture
def page():
    chromium = require(shutil.which("chromium"), "install Chromium to test the pages")
    with sync_playwright() as playwright:
        # Only loopback resolves, so a page can reach nothing else.
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[only_here])
        expect.set_options(timeout=60_000)
        yield browser.new_page(viewport={"width": 1500, "height": 1000})
        browser.close()


def test_yardsticks_and_claims_stand_beside_the_networks(sweep):
    results, _ = sweep
    trees, majority = results["baselines"]
    assert len(results["results"]) == 4
    assert trees["scores"]["test_f1"]["mean"] > 0.85
    assert majority["scores"]["test_track_f1"]["mean"] == pytest.approx(0.4 / 4)
    assert results["claims"][0]["scores"]["drummer_f1"]["verdict"] == "better"


def test_folds_pool_four_bar_windows_of_train_and_validation(sweep, demo):
    results, out = sweep
    stores, entry = stores_in(out), results["results"][0]
    runs = [r for r in all_runs(stores) if r.data.tags["phase"] == "fold"]
    runs = [r.info.run_id for r in runs if r.data.tags["model"] == entry["name"]]
    pooled = Predictions.join([read_predictions(stores, run_id) for run_id in runs])
    tracks = np.concatenate([demo.split("train"), demo.split("validation")])
    assert len(pooled.label) == len(demo.windows(4, tracks))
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
        for entry in results["results"][2:]
    ]


def test_the_report_is_redrawn_without_training(sweep):
    results, out = sweep
    folder, trials = out / "reports" / "small", len(all_trials(stores_in(out)))
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    assert run("groovetree", "report", "--out", out).stdout.strip() == results["report"]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert {"sweep.png", "confusion.png", "table.md", "table.tex"} < set(before)
    assert len(all_trials(stores_in(out))) == trials
    rows = list(csv.DictReader((folder / "table.csv").read_text().splitlines()))
    assert float(rows[1]["test_f1_mean"]) == results["results"][1]["scores"]["test_f1"]["mean"]
    assert_refused(run("groovetree", "report", "smal", "--out", out), 1, "'smal'", "use small")
    assert_refused(run("groovetree", "ui", "--out", out / "reports"), 1, "holds no study", "--out")


def test_names_stay_text_in_every_table(sweep):
    results = sweep[0] | {"results": [sweep[0]["results"][0] | {"name": r"=a|<b>_50%\x"}]}
    assert as_csv(results).splitlines()[1].startswith("'=a")
    assert r"=a\|\<b\>\_50%\\x" in as_markdown(results)
    assert r"\_50\%\textbackslash{}x" in as_latex(results)


def test_the_report_in_a_browser(sweep, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((sweep[1] / "reports" / "small" / "index.html").as_uri())
    assert page.title() == "small on generated demo grooves"
    expect(page.get_by_text(DESCRIPTION)).to_be_visible()
    expect(page.get_by_role("cell", name=f"{ROLLS}, width 16").first).to_be_visible()
    expect(page.get_by_role("heading", name="misjudges most")).to_be_visible()
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) == 3
    assert min(widths) > 300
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
        page.goto(f"{page.url}&compareRunsMode=CHART")
        page.get_by_placeholder("Search metric charts").fill("validation_f1_by_parameters")
        chart = page.get_by_test_id("experiment-view-compare-runs-card")
        expect(chart).to_have_count(1)
        expect(chart.locator(".scatterlayer .js-line").first).to_be_attached()
        lines = chart.locator(".js-plotly-plot").evaluate("plot => plot.data.map(line => line.x)")
        sizes = [entry["parameters"] for entry in sweep[0]["results"]]
        assert {tuple(line) for line in lines if line} == {tuple(sizes[:2]), tuple(sizes[2:])}
    finally:
        server.send_signal(signal.SIGINT)
        finish(server)
    wait_for(lambda: not is_listening(port), seconds=20)
