"""One study's report: a self-contained page, its figures as PNG, and its table in three formats."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path

import jinja2
import matplotlib
from matplotlib.axes import Axes
from pandas import DataFrame

from datamodules.inspection.wording import sections, warnings
from tune.plain_text import inert
from tune.planning.jobs import HELD_OUT
from tune.report import exports, figures, panels, reasons, tables
from tune.report.confusion import confusion_panel
from tune.report.folder import write_folder
from tune.report.lettering import Key
from tune.report.methods import methods
from tune.scoring import recommendation
from tune.scoring.metrics import METRICS
from tune.scoring.predictions import Predictions
from tune.scoring.results import Results, TrainedResult
from tune.scoring.stored_runs import StoredRuns

PAGE = "index.html"


def write_report(results: Results, files: dict[str, bytes], out: Path) -> Path:
    """Returns the page's path."""
    return write_folder(out / "reports", results.study, results.data_fingerprint, files) / PAGE


def draw_report(results: Results, runs: StoredRuns) -> dict[str, bytes]:
    """Each file by its name."""
    key = Key()
    with matplotlib.rc_context(panels.STYLE):
        drawn = _figures(results, runs, key)
        pictures = {name: list(map(panels.as_png, own)) for name, own in drawn.items()}
    pictures = {name: own for name, own in pictures.items() if own}
    suspects = reasons.suspect_table(reasons.unseen_predictions(results, runs))
    shown = _all_seeds(results.first, runs).of_split(_shown_split(results)).by_track()
    texts = {
        PAGE: _page(results, shown, suspects, pictures, key),
        reasons.SUSPECTS_FILE: exports.csv(suspects.map(inert)),
        "table.csv": exports.as_csv(results),
        "table.md": exports.as_markdown(results),
        "table.tex": exports.as_latex(results),
        **_track_probabilities(results, runs),
    }
    if results.cross_validation:
        texts["methods.txt"] = methods(results) + "\n"
    if key.lines:
        texts["key.txt"] = "\n".join(key.lines)
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    return files | {f"{name}.png": panels.joined(own) for name, own in pictures.items()}


def _all_seeds(model: TrainedResult, runs: StoredRuns) -> Predictions:
    return Predictions.join([runs.predictions(run_id) for run_id in model.run_ids])


def _shown_split(results: Results) -> str:
    if results.cross_validation:
        return HELD_OUT
    return "test" if results.test_metric in results.metrics else "validation"


def _figures(results: Results, runs: StoredRuns, key: Key) -> dict[str, Iterable[Axes]]:
    """Panels are drawn as they are asked for, so that few are in memory."""
    shown = results.results[:1] if results.cross_validation else results.results
    if results.sweep:
        ends = [points[-1] for points in results.series.values()]
        shown = [results.first, *(model for model in ends if model is not results.first)]
    target = results.target_class
    metric = f"validation_{'auc' if 'validation_auc' in results.metrics else target.measure}"
    split = _shown_split(results)
    tests = {model.name: _all_seeds(model, runs).of_split(split) for model in shown}
    return {
        "sweep": figures.sweep_panels(results, key) if results.sweep else [],
        "scores": [] if results.sweep else figures.score_panels(results, key),
        "search": figures.search_panels(results) if results.trials else [],
        "learning": (
            figures.learning_panel(
                key.label(model.name), [runs.curve(run, metric) for run in model.run_ids], metric
            )
            for model in shown
            if model.converged is not None
        ),
        "confusion": (
            confusion_panel(test, key.label(name), key)
            for name, test in tests.items()
            if target.is_exclusive
        ),
        "values": (
            figures.value_panel(key.label(name), test.by_track(), key)
            for name, test in tests.items()
            if not target.has_probabilities
        ),
        "roc": (
            figures.roc_panel(key.label(name), test.by_track(), key)
            for name, test in tests.items()
            if test.has_auc
        ),
    }


def _page(
    results: Results,
    shown: Predictions,
    suspects: DataFrame,
    pictures: dict[str, list[bytes]],
    key: Key,
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    scores = tables.score_table(results)
    page = environment.get_template(
        "page.html"
    ).render(
        results=results,
        conclusion=recommendation.conclusion(results),
        command=recommendation.command(results),
        warnings=warnings(results.findings),
        deciding=METRICS[results.chosen_by].heading,
        legend=tables.legend(results),
        scores=scores[["model", *scores.columns[3:], "bars", "parameters"]],  # for a narrow screen
        differences=tables.difference_table(results),
        claims=tables.claim_table(results),
        recipes=tables.recipe_table(results),
        trials=tables.trial_table(results),
        not_judged=tables.not_judged_table(results),
        methods=methods(results),
        split=_shown_split(results).replace("_", "-").capitalize(),
        heats=tables.heat_table(results),
        sources=tables.source_table(results),
        contrasts=reasons.contrast_table(results),
        tags=reasons.tag_table(shown),
        suspects=reasons.top_suspects(suspects),
        judged_tracks=len(suspects),
        findings=[
            (section, DataFrame(section.rows[1:], columns=section.rows[0] if section.rows else []))
            for section in sections(results.findings)
        ],
        pictures=pictures,
        key=key.lines,
    )
    return page.lstrip()


def _track_probabilities(results: Results, runs: StoredRuns) -> dict[str, str]:
    """For two classes, in the form of the CSMT challenge: each test track by the first seed."""
    texts = {}
    for model in (model for model in results.results if "test_auc" in model.scores):
        tracks = runs.predictions(model.run_ids[0]).of_split("test").by_track()
        table = DataFrame(
            {
                "file_name": list(map(inert, tracks.track.tolist())),
                "score": tracks.outputs[:, tracks.positive],
            }
        )
        name = re.sub(r"\W+", "_", model.name)[:200]
        texts[f"scores/{name}.csv"] = exports.csv(table)
    return texts
