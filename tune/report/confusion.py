"""A confusion matrix, shaded by the share of each true class."""

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes

from tune.report.lettering import Key
from tune.report.panels import STYLE, WIDTH_INCHES, as_png, joined, new_panel
from tune.scoring.predictions import Predictions

MAX_WRITTEN_CLASSES = 12  # with more, only the shading is drawn
MAX_NAMED_CLASSES = 40
LONGEST_NAME = 20


def confusion_files(predictions: Predictions) -> dict[str, bytes]:
    """A run's artifacts: a picture with a panel per split, and its key if it needs one."""
    key = Key()
    with rc_context(STYLE):
        pictures = [
            as_png(confusion_panel(predictions.of_split(s), f"{s} windows", key))
            for s in dict.fromkeys(predictions.split)
        ]
    files = {"confusion.png": joined(pictures), "key.txt": "\n".join(key.lines).encode()}
    return {name: content for name, content in files.items() if content}


def confusion_panel(predictions: Predictions, title: str, key: Key) -> Axes:
    from sklearn.metrics import ConfusionMatrixDisplay  # slow to import

    classes, confusion = predictions.guess_names, predictions.confusion()
    rows = len(confusion)
    confusion = np.pad(confusion, ((0, len(classes) - rows), (0, 0)))  # it must be square
    side = WIDTH_INCHES * (1 if len(classes) <= MAX_WRITTEN_CLASSES else 1.6)
    axes = new_panel(title, 0.85 * side, side)
    names = [key.label(name, LONGEST_NAME) for name in classes]
    shares = confusion / np.maximum(confusion.sum(1, keepdims=True), 1)
    ConfusionMatrixDisplay(shares, display_labels=names).plot(
        ax=axes,
        include_values=len(classes) <= MAX_WRITTEN_CLASSES,
        values_format=".0%",
        xticks_rotation="vertical" if sum(map(len, names)) > 30 else "horizontal",
        cmap="Blues",
        colorbar=False,
        im_kw={"vmin": 0, "vmax": 1},
        text_kw={"fontsize": 9 if len(classes) <= 6 else 6},
    )
    named = range(0, len(classes), len(classes) // MAX_NAMED_CLASSES + 1)
    axes.set_xticks(named, names[:: named.step])
    axes.set_yticks(named, names[:: named.step])
    axes.set_ylim(rows - 0.5, -0.5)
    for text in axes.texts:
        text.set_clip_on(True)
    return axes
