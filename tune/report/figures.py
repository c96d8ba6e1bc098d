"""A report's figures. Names come from users, so no text is read as mathematics."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from tune.report.tables import HEADINGS, UNCONVERGED, Results, score_names, title
from tune.scoring.predictions import Predictions
from tune.scoring.series import series_of

COLOURS = colormaps["tab10"](range(10))
YARDSTICK = "#777777"
Curves = dict[str, list[np.ndarray]]  # by model: for each seed, (checks, 2) of step and score


def scores_figure(results: Results) -> Figure:
    """Every model's scores, with their intervals."""
    entries, names = results["results"] + results["baselines"], score_names(results)
    figure = _figure(results, 2.6 + 2.3 * len(names), 1.3 + 0.27 * len(entries))
    panels = figure.subplots(1, len(names), sharey=True, sharex=True)
    for axes, name in zip(panels, names, strict=True):
        for row, entry in enumerate(entries):
            if score := entry["scores"].get(name):
                colour = COLOURS[0] if "parameters" in entry else YARDSTICK
                face = colour if entry.get("converged", True) else "white"
                axes.plot(score["interval"], [row, row], color=colour)
                axes.plot(score["mean"], row, "o", color=colour, markerfacecolor=face)
        axes.set_title(HEADINGS[name], fontsize=10)
        axes.set_xlim(0, 1.03)
        axes.grid(alpha=0.3)
    labels = [e["name"] + ("" if e.get("converged", True) else f" {UNCONVERGED}") for e in entries]
    panels[0].set_yticks(range(len(entries)), labels)
    panels[0].set_ylim(len(entries) - 0.5, -0.5)
    return figure


def sweep_figure(results: Results) -> Figure:
    """F1 along the sweep's axis: a column per score, and a row per kind of data fraction."""
    axis, series = results["sweep"], series_of(results)
    names = [name for name in score_names(results) if name != "test_track_f1"]
    unit_of = {name: points[0]["settings"]["fraction_of"] for name, points in series.items()}
    units = list(dict.fromkeys(unit_of.values()))
    figure = _figure(results, 5.2 * len(names), 0.9 + 3.6 * len(units))
    grid = figure.subplots(len(units), len(names), sharey=True, squeeze=False)
    for panels, unit in zip(grid, units, strict=True):
        for axes, name in zip(panels, names, strict=True):
            shown = [label for label in series if unit_of[label] == unit]
            for label, colour in zip(shown, cycle(COLOURS)):
                _draw_series(
                    axes, series[label], axis, name, label.replace(f", by {unit}", ""), colour
                )
            for entry, style in zip(results["baselines"], cycle(["--", ":"])):
                if score := entry["scores"].get(name):
                    label = f"{entry['name']}, all data"
                    axes.axhline(score["mean"], color=YARDSTICK, linestyle=style, label=label)
            if axis == "parameters":
                axes.set(xscale="log", xlabel="parameters")
                axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            else:
                axes.set(xlabel=f"share of the training {unit}")
                axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.set(ylabel=HEADINGS[name], ylim=(0, 1.02))
            axes.grid(alpha=0.3)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def learning_figure(results: Results, curves: Curves, score: str) -> Figure:
    """A validation score during training: a small panel per model, and a line per seed."""
    figure, panels = _panels(results, list(curves), "step", HEADINGS[score])
    for axes, seeds in zip(panels, curves.values(), strict=True):
        for curve in seeds:
            axes.plot(*curve.T, ".-", color=COLOURS[0], alpha=0.6, linewidth=1)
    return figure


def roc_figure(results: Results, tracks: dict[str, Predictions]) -> Figure:
    from sklearn.metrics import roc_curve  # slow to import

    first = next(iter(tracks.values()))
    positive, other = first.classes[first.positive], first.classes[1 - first.positive]
    labels = f"share of {other} tracks called {positive}", f"share of {positive} tracks found"
    figure, panels = _panels(results, list(tracks), *labels)
    for axes, own in zip(panels, tracks.values(), strict=True):
        rates = roc_curve(own.label == own.positive, own.probabilities[:, own.positive])[:2]
        axes.plot([0, 1], [0, 1], ":", color=YARDSTICK)
        axes.plot(*rates, color=COLOURS[0])
    return figure


def search_figure(results: Results) -> Figure:
    figure = _figure(results, 6, 3.2)
    axes = figure.subplots()
    states = np.array([trial["state"] for trial in results["trials"]])
    scores = np.array([trial["validation_f1"] for trial in results["trials"]], dtype=float)
    best = np.fmax.accumulate(np.where(states == "complete", scores, np.nan))
    axes.step(range(len(best)), best, where="post", color=COLOURS[1], label="best so far")
    for state, marker, colour in (("complete", "o", COLOURS[0]), ("pruned", "x", YARDSTICK)):
        if len(numbers := np.flatnonzero(states == state)):
            axes.plot(numbers, scores[numbers], marker, color=colour, label=state)
    axes.set(xlabel="trial", ylabel="validation F1")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _panels(results: Results, names: list[str], x: str, y: str) -> tuple[Figure, list[Axes]]:
    columns = min(len(names), 4)
    rows = -(-len(names) // columns)
    figure = _figure(results, max(3 * columns, 6), 1.2 + 2 * rows)
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).ravel())
    for axes, name in zip(panels, names, strict=False):
        axes.set_title(name, fontsize=8)
        axes.set_ylim(0, 1.02)
        axes.grid(alpha=0.3)
    for axes in panels[len(names) :]:
        axes.set_axis_off()
    figure.supxlabel(x, fontsize=10)
    figure.supylabel(y, fontsize=10)
    return figure, panels[: len(names)]


def _draw_series(
    axes: Axes, points: list[dict[str, Any]], axis: str, score: str, label: str, colour: Any
) -> None:
    points = [point for point in points if score in point["scores"]]
    x = [point[axis] for point in points]
    low, high = np.reshape([point["scores"][score]["interval"] for point in points], (-1, 2)).T
    axes.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)
    axes.plot(x, [point["scores"][score]["mean"] for point in points], "o-", c=colour, label=label)


def _figure(results: Results, width: float, height: float) -> Figure:
    figure = Figure((width, height), dpi=110, layout="constrained")
    figure.suptitle(title(results), fontsize=10)
    return figure
