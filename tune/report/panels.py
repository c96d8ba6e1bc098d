"""Figures are made of small panels, which a page can wrap to any width and a PNG joins."""

import io
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

WIDTH_INCHES = 4.0
DOTS_PER_INCH = 150
COLUMNS = 3
STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.titlesize": 9, "legend.fontsize": 8}
"""Draw under this: names come from users, so no text may be read as mathematics."""


def new_panel(title: str, height_inches: float = 2.8, width_inches: float = WIDTH_INCHES) -> Axes:
    figure = Figure((width_inches, height_inches), dpi=DOTS_PER_INCH, layout="constrained")
    figure.suptitle(title, wrap=True, fontsize=9)
    return figure.subplots()


def as_png(panel: Axes) -> bytes:
    assert isinstance(panel.figure, Figure)
    FigureCanvasAgg(panel.figure).print_png(stream := io.BytesIO())  # savefig would draw it twice
    return stream.getvalue()


def joined(pictures: Sequence[bytes]) -> bytes:
    images = [Image.open(io.BytesIO(picture)) for picture in pictures]
    columns = 2 if len(images) == 4 else min(len(images), COLUMNS)
    width, height = (max(image.size[side] for image in images) for side in (0, 1))
    sheet = Image.new("RGB", (columns * width, -(-len(images) // columns) * height), "white")
    for number, image in enumerate(images):
        sheet.paste(image, (number % columns * width, number // columns * height))
    sheet.save(stream := io.BytesIO(), format="png")
    return stream.getvalue()
