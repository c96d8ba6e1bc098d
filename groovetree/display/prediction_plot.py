"""A picture of each class's probability along a file's bars, above its notes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from encoders.notes import MAX_VELOCITY, Notes
from groovetree.display.pictures import INK, sound_rows
from groovetree.prediction import Prediction
from tune.report.lettering import Key

MOST_FILES = 6
MOST_CLASSES = 10


def plot_predictions(files: Sequence[tuple[Prediction, Notes]], path: Path) -> list[str]:
    """Returns the key to the names that had to be numbered."""
    key = Key()
    with rc_context({"text.parse_math": False}):
        figure = Figure((11, 4.6 * len(files)), dpi=110, layout="constrained")
        panels = figure.subplots(2 * len(files)).reshape(-1, 2)
        for (prediction, notes), (above, below) in zip(files, panels, strict=True):
            above.sharex(below)
            _draw_probabilities(above, prediction, notes.bar_count, key)
            _draw_notes(below, notes)
        figure.savefig(path)
    return key.lines


def _draw_probabilities(axes: Axes, prediction: Prediction, bar_count: int, key: Key) -> None:
    """A bar shows the mean of the windows that hold it."""
    classes, means = list(prediction.probabilities), list(prediction.probabilities.values())
    changes = np.zeros((bar_count + 1, len(classes)))
    np.add.at(changes, prediction.window_bars[:, 0], prediction.window_probabilities)
    np.subtract.at(changes, prediction.window_bars[:, 1], prediction.window_probabilities)
    sums = changes.cumsum(0)[:-1]
    by_bar = sums / np.where(sums.sum(1) > 0.5, sums.sum(1), np.nan)[:, None]
    shown = sorted(np.argsort(means)[-MOST_CLASSES:])
    lines = [
        axes.stairs(by_bar[:, number], np.arange(bar_count + 1) + 1, baseline=None, linewidth=2)
        for number in shown
    ]
    names = [f"{key.label(classes[number])} {means[number]:.2f}" for number in shown]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set(ylim=(-0.03, 1.03), ylabel="probability")
    file = key.label(Path(prediction.file).name, 100)
    label = key.label(prediction.label or "no class")
    axes.set_title(f"{file}: {label}", loc="left")
    axes.tick_params(labelbottom=False)
    axes.grid(alpha=0.3)


def _draw_notes(axes: Axes, notes: Notes) -> None:
    place = np.interp(notes.onset_beats, notes.bar_lines_beats, np.arange(notes.bar_count + 1) + 1)
    size = (2 + 22 * notes.velocity.astype(float) / MAX_VELOCITY) * min(
        1, 24 / notes.bar_count
    ) ** 0.7
    rows = sound_rows(axes, np.unique(notes.sound))
    axes.scatter(place, rows[notes.sound], size, INK, linewidths=0, rasterized=len(notes) > 20_000)
    axes.set(xlim=(notes.bar[0] + 0.9, notes.bar_count + 1), xlabel="bar")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="x", alpha=0.3)
