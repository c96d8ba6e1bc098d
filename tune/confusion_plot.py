"""Confusion matrices, shaded by the share of each true class."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

MAX_COLUMNS = 4


def confusion_figure(
    confusions: Mapping[str, np.ndarray], classes: Sequence[str], title: str
) -> Figure:
    """One panel for each of `confusions`, under its name."""
    columns = min(len(confusions), MAX_COLUMNS)
    rows, side = -(-len(confusions) // columns), 1.2 + 0.45 * len(classes)
    figure = Figure((max(side * columns, 5), side * rows + 0.3), dpi=100, layout="constrained")
    figure.suptitle(title, fontsize=9, parse_math=False, wrap=True)
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes, (name, confusion) in zip(panels, confusions.items(), strict=False):
        shares = confusion / np.maximum(confusion.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(confusion):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, f"{count:.0f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(classes)), classes, parse_math=False)
        axes.set_yticks(range(len(classes)), classes, parse_math=False)
        axes.set(xlabel="predicted", ylabel="true")
        axes.set_title(name, fontsize=8, parse_math=False)
    for axes in panels[len(confusions) :]:
        axes.set_axis_off()
    return figure
