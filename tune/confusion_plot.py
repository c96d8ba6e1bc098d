"""A confusion matrix, shaded by the share of each true class."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure


def confusion_figure(confusion: np.ndarray, classes: Sequence[str], title: str) -> Figure:
    side = 1.9 + 0.5 * len(classes)
    figure = Figure((side, side), dpi=110, layout="constrained")
    axes = figure.subplots()
    shares = confusion / np.maximum(confusion.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(confusion):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{count:.0f}", ha="center", va="center", color=colour)
    axes.set_xticks(range(len(classes)), classes, parse_math=False)
    axes.set_yticks(range(len(classes)), classes, parse_math=False)
    axes.set(xlabel="predicted", ylabel="true")
    axes.set_title(title, fontsize=9, parse_math=False)
    return figure
