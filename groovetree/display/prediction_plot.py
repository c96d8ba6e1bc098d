"""A picture of a model's outputs along a file's bars, above a piano roll and what moved them."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from encoders.notes import MAX_VELOCITY, Notes
from groovetree.display.pictures import INK, sound_rows
from groovetree.display.prediction_text import answer_text
from groovetree.explaining.explanation import Explanation
from groovetree.prediction import Prediction
from tune.report.lettering import Key

MOST_FILES = 6
MOST_CLASSES = 10
RAISES, LOWERS = "#e8871e", "#2a9d8f"
SHORTEST_NOTE = 0.001  # of the picture's width
LINE_LETTERS = 38


def plot_predictions(files: Sequence[tuple[Prediction, Notes]], path: Path) -> list[str]:
    """Returns the key to the names that had to be numbered."""
    key = Key()
    with rc_context({"text.parse_math": False}):
        figure = Figure((12, 5 * len(files)), dpi=110, layout="constrained")
        panels = figure.subplots(2 * len(files), height_ratios=[2, 3] * len(files)).reshape(-1, 2)
        for (prediction, notes), (above, below) in zip(files, panels, strict=True):
            above.sharex(below)
            _draw_probabilities(above, prediction, notes.bar_count, key)
            _draw_notes(below, notes)
            if prediction.explanation:
                _draw_explanation(below, prediction.explanation, key)
        figure.savefig(path)
    return key.lines


def _draw_probabilities(axes: Axes, prediction: Prediction, bar_count: int, key: Key) -> None:
    """A bar shows the mean of the windows that hold it."""
    assert prediction.target
    classes, means = prediction.target.names, prediction.outputs
    counted = np.c_[prediction.window_probabilities, np.ones(len(prediction.window_bars))]
    changes = np.zeros((bar_count + 1, len(classes) + 1))
    np.add.at(changes, prediction.window_bars[:, 0], counted)
    np.subtract.at(changes, prediction.window_bars[:, 1], counted)
    sums = changes.cumsum(0)[:-1]
    by_bar = sums / np.where(sums[:, -1:] > 0.5, sums[:, -1:], np.nan)
    shown = sorted(np.argsort(means)[-MOST_CLASSES:])
    lines = [
        axes.stairs(by_bar[:, number], np.arange(bar_count + 1) + 1, baseline=None, linewidth=2)
        for number in shown
    ]
    names = [f"{key.label(classes[number])} {means[number]:.2f}" for number in shown]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    if prediction.target.has_probabilities:
        axes.set(ylim=(-0.03, 1.03), ylabel="probability")
    else:
        mean, deviation = prediction.target.scale
        ends = [mean - 2 * deviation, mean + 2 * deviation, *counted[:, 0]]
        axes.set(ylim=(min(ends) - deviation / 5, max(ends) + deviation / 5), ylabel="value")
    file = key.label(Path(prediction.file).name, 100)
    label = key.label(answer_text(prediction))
    axes.set_title(f"{file}: {label}", loc="left")
    axes.tick_params(labelbottom=False)
    axes.grid(alpha=0.3)


def _draw_notes(axes: Axes, notes: Notes) -> None:
    """Drums are dots, sized by their velocity. Other notes are as long as they are held."""
    bars, drums = np.arange(notes.bar_count + 1) + 1, notes.is_drum
    ends = notes.onset_beats, notes.onset_beats + notes.duration_beats
    start, end = (np.interp(beats, notes.bar_lines_beats, bars) for beats in ends)
    keys = notes.pitch[~drums]
    played = np.arange(keys.min(), int(keys.max()) + 1) if len(keys) else keys
    row = sound_rows(axes, np.union1d(played, notes.sound))[notes.sound]
    loudness, is_dense = notes.velocity / MAX_VELOCITY, len(notes) > 20_000
    size = (2 + 22 * loudness[drums]) * min(1, 24 / notes.bar_count) ** 0.7
    axes.scatter(start[drums], row[drums], size, INK, linewidths=0, rasterized=is_dense)
    end = np.maximum(end, start + SHORTEST_NOTE * notes.bar_count)
    corners = np.stack(
        [np.c_[start, start, end, end], row[:, None] + [-0.45, 0.45, 0.45, -0.45]], 2
    )
    if len(keys):
        look = {"facecolors": INK, "linewidths": 0, "alpha": 0.3 + 0.7 * loudness[~drums]}
        axes.add_collection(PolyCollection(list(corners[~drums]), rasterized=is_dense, **look))
    axes.set(xlim=(notes.bar[0] + 0.9, notes.bar_count + 1), xlabel="bar")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="x", alpha=0.3)


def _draw_explanation(axes: Axes, why: Explanation, key: Key) -> None:
    """The bars are shaded by their effect, and the features are listed beside them."""
    for own in why.bars:
        shade = 0.1 + 0.35 * abs(own.effect / why.bars[0].effect)
        colour = RAISES if own.effect > 0 else LOWERS
        axes.axvspan(
            own.first_bar, own.last_bar + 1, color=colour, alpha=shade, linewidth=0, zorder=0
        )
    lines = [f"Orange bars raise {key.label(why.of, 20)}"]
    lines += ["Green bars lower it"] if any(own.effect < 0 for own in why.bars) else []
    lines += ["", *(f"{own.effect:+.2f} {key.label(own.words, 200)}" for own in why.features)]
    text = "\n".join(
        textwrap.fill(line, LINE_LETTERS, subsequent_indent=" " * 10) for line in lines
    )
    axes.text(1.015, 1, text, transform=axes.transAxes, va="top", fontsize=8)
