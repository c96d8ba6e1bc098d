"""One study's report: a self-contained page, its figures as PNG, and its table in three formats."""

import base64
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from tune.confusion_plot import confusion_figure
from tune.report import figures, tables
from tune.report.tables import Results, Rows
from tune.results import read_curve, read_predictions
from tune.scores import Predictions
from tune.series import series_of
from tune.stores import Stores

MISJUDGED_TRACKS = 10
FIGURES = ("scores", "sweep", "search", "learning", "confusion")


def write_report(results: Results, stores: Stores) -> Path:
    """Returns the page's path."""
    folder = stores.places.out / "reports" / results["study"]
    folder.mkdir(parents=True, exist_ok=True)
    shown = [s[-1] for s in series_of(results).values()] if results["sweep"] else results["results"]
    first = results["results"][0]
    predictions = {
        entry["name"]: Predictions.join([read_predictions(stores, id) for id in entry["run_ids"]])
        for entry in [*shown, first]
    }
    for name in FIGURES:  # an earlier report of this name may have had others
        (folder / f"{name}.png").unlink(missing_ok=True)
    images = {}
    with matplotlib.rc_context({"text.parse_math": False}):
        for name, figure in _draw(results, shown, predictions, stores).items():
            figure.savefig(folder / f"{name}.png")
            images[name] = base64.b64encode((folder / f"{name}.png").read_bytes()).decode()

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    page = environment.get_template("page.html").render(
        results=results,
        first=first,
        title=tables.title(results),
        legend=tables.legend(results),
        scores=tables.score_rows(results),
        differences=tables.difference_rows(results),
        claims=tables.claim_rows(results),
        trials=_trial_rows(results),
        misjudged=misjudged_rows(predictions[first["name"]]),
        figures=images,
    )
    texts = {
        "index.html": page.lstrip(),
        "table.csv": tables.as_csv(results),
        "table.md": tables.as_markdown(results),
        "table.tex": tables.as_latex(results),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    return folder / "index.html"


def misjudged_rows(predictions: Predictions) -> Rows:
    """The tracks with the largest share of wrong windows, over all seeds."""
    tracks = predictions.by_track()
    _, track = np.unique(predictions.track, return_inverse=True)
    wrong = predictions.probabilities.argmax(1) != predictions.label
    share = np.bincount(track, wrong) / np.bincount(track)
    is_label = np.arange(len(tracks.classes)) == tracks.label[:, None]
    own, rival = (
        tracks.probabilities[is_label],
        np.where(is_label, -1, tracks.probabilities).argmax(1),
    )
    header = ["track", "split", "label", "taken for", "windows wrong", "probability of its label"]
    return [header] + [
        [
            *(tracks.track[row], tracks.split[row]),
            *(tracks.classes[tracks.label[row]], tracks.classes[rival[row]]),
            *(f"{share[row]:.0%}", f"{own[row]:.2f}"),
        ]
        for row in np.lexsort((own, -share))[:MISJUDGED_TRACKS]
        if share[row]
    ]


def _draw(
    results: Results, shown: list[dict], predictions: dict[str, Predictions], stores: Stores
) -> dict[str, Figure]:
    curves = {e["name"]: [read_curve(stores, run_id) for run_id in e["run_ids"]] for e in shown}
    confusions = {
        e["name"]: predictions[e["name"]].of_split("test").confusion() / len(e["run_ids"])
        for e in shown
    }
    classes = predictions[shown[0]["name"]].classes
    drawn = {
        "learning": figures.learning_figure(results, curves),
        "confusion": confusion_figure(confusions, classes, tables.title(results)),
    }
    if results["sweep"]:
        drawn["sweep"] = figures.sweep_figure(results)
    else:
        drawn["scores"] = figures.scores_figure(results)
    if results["trials"]:
        drawn["search"] = figures.search_figure(results)
    return drawn


def _trial_rows(results: Results) -> Rows:
    trials = results["trials"]
    names = list(trials[0]["choice"]) if trials else []
    rows = [["trial", *names, "validation F1", "outcome"]]
    for number, trial in enumerate(trials):
        score = "" if trial["validation_f1"] is None else f"{trial['validation_f1']:.3f}"
        rows.append([str(number), *(str(trial["choice"][n]) for n in names), score, trial["state"]])
    return rows
