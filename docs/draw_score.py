"""Draws docs/images/score.png: a take of Groove without its click, and the score made of it.

It needs Groove in $GROOVETREE_DATA, and `pip install verovio cairosvg`.
"""

import io
import os
from pathlib import Path

import cairosvg
import numpy as np
import verovio
from matplotlib.figure import Figure
from PIL import Image, ImageOps

import groovetree
from encoders.notes import TempoMap
from groovetree.display.pictures import INK, sound_rows

BARS = 4
TAKE = "drummer1/eval_session/2_funk-groove2_105_beat_4-4.mid"

take = groovetree.read(Path(os.environ["GROOVETREE_DATA"], TAKE))
take = take.changed(
    kept=take.bar < BARS, onset_beats=2 * take.onset_seconds, tempo=TempoMap.constant(120)
)
toolkit = verovio.toolkit()
toolkit.setOptions({"breaks": "none", "header": "none", "footer": "none", "scale": 90})
# CairoSVG lacks the font of a tempo mark's note.
before, _, rest = groovetree.to_musicxml(take).partition("<direction ")
toolkit.loadData(before + rest.partition("</direction>")[2])
score = Image.open(io.BytesIO(cairosvg.svg2png(toolkit.renderToSVG(1), background_color="white")))

figure = Figure((11, 3.6), dpi=120, layout="constrained")
played, written = figure.subplots(2, height_ratios=(3, 2))
rows = sound_rows(played, np.unique(take.sound))
played.scatter(take.onset_seconds, rows[take.sound], 2 + take.velocity / 4, INK, linewidths=0)
for seconds in groovetree.find_beats(take).downbeats_seconds:
    played.axvline(seconds, color="tab:orange", linewidth=1, zorder=0)
played.set_title("Played, with the downbeats that were found", loc="left")
played.set_xlabel("seconds")
written.imshow(score.crop(ImageOps.invert(score.convert("L")).getbbox()))
written.set_axis_off()
figure.savefig(Path(__file__).parent / "images" / "score.png")
