"""The panels of a report's figures."""

from collections.abc import Iterator
from itertools import cycle, product

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from tune.report.lettering import Key
from tune.report.panels import new_panel
from tune.scoring.metrics import METRICS
from tune.scoring.predictions import Predictions
from tune.scoring.results import Results, TrainedResult

COLOURS = colormaps["tab10"](range(10))
YARDSTICK = "#777777"
LONGEST_ROW_NAME = 32


def score_panels(results: Results, key: Key) -> Iterator[Axes]:
    """Every model's score with its interval. A model that had not converged is hollow."""
    models = results.models
    for metric in results.metrics:
        axes = new_panel(METRICS[metric].heading, 0.8 + 0.22 * len(models))
        for row, model in enumerate(models):
            if score := model.scores.get(metric):
                colour = COLOURS[0] if isinstance(model, TrainedResult) else YARDSTICK
                face = colour if getattr(model, "converged", None) is not False else "white"
                axes.plot(score.interval, [row, row], color=colour)
                axes.plot(score.mean, row, "o", color=colour, markerfacecolor=face)
        axes.set_yticks(range(len(models)), [key.label(m.name, LONGEST_ROW_NAME) for m in models])
        axes.set(xlim=_limits(results, metric), ylim=(len(models) - 0.5, -0.5))
        axes.grid(alpha=0.3)
        yield axes


def sweep_panels(results: Results, key: Key) -> Iterator[Axes]:
    """A score along the sweep's axis, for each score and each kind of data fraction."""
    axis, series = results.sweep or "parameters", results.series
    unit_of = {name: points[0].settings["fraction_of"] for name, points in series.items()}
    metrics = [name for name in results.metrics if name != "test_track_f1"]
    for unit, metric in product(dict.fromkeys(unit_of.values()), metrics):
        shown = [name for name in series if unit_of[name] == unit]
        legend_rows = -(-(len(shown) + len(results.baselines)) // 2)
        axes = new_panel(METRICS[metric].heading, 3 + 0.18 * legend_rows)
        for name, colour in zip(shown, cycle(COLOURS)):
            points = [point for point in series[name] if metric in point.scores]
            x = [getattr(point, axis) for point in points]
            low, high = np.reshape([point.scores[metric].interval for point in points], (-1, 2)).T
            axes.fill_between(x, low, high, color=colour, alpha=0.1, linewidth=0)
            label = key.label(name.replace(f", by {unit}", ""), LONGEST_ROW_NAME)
            means = [point.scores[metric].mean for point in points]
            axes.plot(x, means, "o-", color=colour, markersize=4, label=label)
        for model, style in zip(results.baselines, cycle(["--", ":"])):
            if score := model.scores.get(metric):
                axes.axhline(score.mean, color=YARDSTICK, linestyle=style, label=model.name)
        if axis == "parameters":
            axes.set(xscale="log", xlabel="parameters")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.xaxis.set_minor_formatter(NullFormatter())
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        else:
            axes.set(xlabel=f"share of the training {unit}")
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_ylim(*_limits(results, metric))
        axes.grid(alpha=0.3)
        axes.figure.legend(loc="outside lower center", ncols=2, frameon=False)
        yield axes


def _limits(results: Results, metric: str) -> tuple[float, float]:
    ends = [end for m in results.models if metric in m.scores for end in m.scores[metric].interval]
    highest = max(ends) if METRICS[metric].measure.is_error else 1
    return min(0, *ends), 1.03 * (highest or 1)


def value_panel(name: str, tracks: Predictions, key: Key) -> Axes:
    """For a number: what each track was given, against its label."""
    axes, number = new_panel(name, 3.6), key.label(tracks.classes[0], LONGEST_ROW_NAME)
    axes.scatter(tracks.label, tracks.outputs[:, 0], 12, [COLOURS[0]], alpha=0.5, linewidths=0)
    ends = [tracks.label.min(), tracks.label.max()]
    axes.plot(ends, ends, "--", color=YARDSTICK, linewidth=1)
    axes.set(xlabel=number, ylabel="the model's value")
    axes.grid(alpha=0.3)
    return axes


def learning_panel(name: str, curves: list[np.ndarray], metric: str) -> Axes:
    """`curves` has, for each seed, rows of step and score."""
    axes = new_panel(name, 2.2)
    for curve in curves:
        axes.plot(*curve.T, ".-", color=COLOURS[0], alpha=0.6, linewidth=1)
    axes.set(xlabel="training step", ylabel=f"{METRICS[metric].heading}, by window")
    axes.set_ylim(min(0, *(curve[:, 1].min() for curve in curves)), 1.02)
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    return axes


def roc_panel(name: str, tracks: Predictions, key: Key) -> Axes:
    from sklearn.metrics import RocCurveDisplay  # slow to import

    axes, number = new_panel(name, 3.6), tracks.positive
    RocCurveDisplay.from_predictions(
        tracks.label == number, tracks.outputs[:, number], ax=axes, plot_chance_level=True
    )
    positive, other = (key.label(tracks.classes[n], 12) for n in (number, 1 - number))
    axes.set(
        xlabel=f"share of {other} tracks called {positive}",
        ylabel=f"share of {positive} tracks found",
    )
    axes.legend().remove()  # its AUC is that of all seeds together, and not the tables'
    return axes


def search_panels(results: Results) -> Iterator[Axes]:
    on_folds = results.trial_metric.startswith("cv_")
    yield _folds_panel(results) if on_folds else _trials_panel(results)
    if shares := results.importances:
        axes = new_panel("Importance of each setting", 1 + 0.25 * len(shares))
        axes.bar_label(axes.barh(list(shares), list(shares.values())), fmt="{:.0%}", padding=2)
        axes.set(xlim=(0, 1.15), xticks=[], xlabel="share of the trials' variance")
        axes.invert_yaxis()
        yield axes


def _folds_panel(results: Results) -> Axes:
    """A line for each trial, since a pruned one's score compares only with those on its folds."""
    axes, chosen = new_panel("The trials, fold by fold", 3.4), results.chosen_trial
    looks = {"pruned": (YARDSTICK, "x"), "complete": (COLOURS[0], "o"), "chosen": (COLOURS[1], "*")}
    for state, (colour, marker) in looks.items():
        label = state
        for number, trial in enumerate(results.trials):
            if state == ("chosen" if number == chosen else trial.state):
                folds = range(1, len(trial.by_fold) + 1)
                axes.plot(folds, trial.by_fold, f"{marker}-", c=colour, markevery=[-1], label=label)
                label = ""
    axes.set(xlabel="folds so far", ylabel=METRICS[results.trial_metric].heading)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return axes


def _trials_panel(results: Results) -> Axes:
    axes = new_panel("The search", 3)
    states = np.array([trial.state for trial in results.trials])
    scores = np.array([trial.score for trial in results.trials], dtype=float)
    best = np.fmax.accumulate(np.where(states == "complete", scores, np.nan))
    axes.step(range(len(best)), best, where="post", color=COLOURS[1], label="best so far")
    for state, marker, colour in (("complete", "o", COLOURS[0]), ("pruned", "x", YARDSTICK)):
        if len(numbers := np.flatnonzero(states == state)):
            axes.plot(numbers, scores[numbers], marker, color=colour, label=state)
    chosen = results.chosen_trial
    axes.plot(chosen, scores[chosen], "*", color=COLOURS[1], markersize=14, label="chosen")
    axes.set(xlabel="trial", ylabel=METRICS[results.trial_metric].heading)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return axes
