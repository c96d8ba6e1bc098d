"""One study's report: a self-contained page, its figures as PNG, and its table in three formats."""

import base64
import io
import re
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from datamodules.inspection.findings import sections, warnings
from tune.plain_text import as_csv
from tune.report import figures, tables
from tune.report.folder import write_folder
from tune.report.tables import Results, Rows
from tune.scoring.confusion_plot import confusion_figure
from tune.scoring.predictions import Predictions
from tune.scoring.results import read_curve, read_predictions
from tune.scoring.series import series_of
from tune.storage.stores import Stores

MISJUDGED_TRACKS = 10


def write_report(results: Results, stores: Stores) -> Path:
    """Returns the page's path."""
    shown = [s[-1] for s in series_of(results).values()] if results["sweep"] else results["results"]
    first = results["results"][0]
    predictions = {
        entry["name"]: Predictions.join([read_predictions(stores, id) for id in entry["run_ids"]])
        for entry in [*shown, first]
    }
    images, files = {}, {}
    with matplotlib.rc_context({"text.parse_math": False}):
        for name, figure in _draw(results, shown, predictions, stores).items():
            figure.savefig(picture := io.BytesIO(), format="png")
            files[f"{name}.png"] = picture.getvalue()
            images[name] = base64.b64encode(picture.getvalue()).decode()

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
        trials=tables.trial_rows(results),
        heats=tables.heat_rows(results),
        sources=tables.source_rows(results),
        warnings=warnings(results["findings"]),
        findings=sections(results["findings"]),
        misjudged=misjudged_rows(predictions[first["name"]]),
        figures=images,
    )
    texts = {
        "index.html": page.lstrip(),
        "table.csv": tables.as_csv(results),
        "table.md": tables.as_markdown(results),
        "table.tex": tables.as_latex(results),
    }
    files |= {
        name: text.encode() for name, text in (texts | _track_scores(results, stores)).items()
    }
    reports = stores.places.out / "reports"
    return (
        write_folder(reports, results["study"], results["data_fingerprint"], files) / "index.html"
    )


def _track_scores(results: Results, stores: Stores) -> dict[str, str]:
    """For two classes: each model's score of every test track, from its first seed."""
    texts = {}
    for entry in (entry for entry in results["results"] if "test_auc" in entry["scores"]):
        tracks = read_predictions(stores, entry["run_ids"][0]).of_split("test").by_track()
        scores = tracks.probabilities[:, tracks.positive].tolist()
        rows = [("file_name", "score"), *zip(tracks.track.tolist(), scores, strict=True)]
        name = re.sub(r"\W+", "_", entry["name"])[:200]
        texts[f"scores/{name}.csv"] = as_csv(rows)
    return texts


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
    score = "validation_auc" if "validation_auc" in shown[0]["scores"] else "validation_f1"
    curves = {e["name"]: [read_curve(stores, id, score) for id in e["run_ids"]] for e in shown}
    confusions = {
        e["name"]: predictions[e["name"]].of_split("test").confusion() / len(e["run_ids"])
        for e in shown
    }
    classes = predictions[shown[0]["name"]].classes
    drawn = {
        "learning": figures.learning_figure(results, curves, score),
        "confusion": confusion_figure(confusions, classes, tables.title(results)),
    }
    if results["sweep"]:
        drawn["sweep"] = figures.sweep_figure(results)
    else:
        drawn["scores"] = figures.scores_figure(results)
    if "test_auc" in shown[0]["scores"]:
        tracks = {e["name"]: predictions[e["name"]].of_split("test").by_track() for e in shown}
        drawn["roc"] = figures.roc_figure(results, tracks)
    if results["trials"]:
        drawn["search"] = figures.search_figure(results)
    return drawn
