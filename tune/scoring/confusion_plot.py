"""Confusion matrices, shaded by the share of each true class."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

MAX_COLUMNS = 4
MAX_WRITTEN_CLASSES = 16  # with more, only the shading is drawn
LONGEST_NAME = 20


def confusion_figure(
    confusions: Mapping[str, np.ndarray], classes: Sequence[str], title: str
) -> Figure:
    """One panel for each of `confusions`, under its name."""
    columns = min(len(confusions), MAX_COLUMNS if len(classes) <= 6 else 2)
    names = [name[:LONGEST_NAME] for name in classes]
    slanted = {"rotation": 45, "ha": "right"} if max(map(len, names)) > 5 else {}
    side = 1.2 + 0.45 * min(len(classes), MAX_WRITTEN_CLASSES) + 0.7 * bool(slanted)
    rows, ticks = -(-len(confusions) // columns), range(0, len(classes), len(classes) // 50 + 1)
    figure = Figure((max(side * columns, 5), side * rows + 0.3), dpi=100, layout="constrained")
    figure.suptitle(title, fontsize=9, parse_math=False, wrap=True)
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes, (name, confusion) in zip(panels, confusions.items(), strict=False):
        shares = confusion / np.maximum(confusion.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in (
            np.ndenumerate(confusion) if len(classes) <= MAX_WRITTEN_CLASSES else ()
        ):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, f"{count:.0f}", ha="center", va="center", color=colour)
        axes.set_xticks(ticks, names[:: ticks.step], parse_math=False, **slanted)
        axes.set_yticks(ticks, names[:: ticks.step], parse_math=False)
        axes.set(xlabel="predicted", ylabel="true")
        axes.set_title(name, fontsize=8, parse_math=False)
    for axes in panels[len(confusions) :]:
        axes.set_axis_off()
    return figure
