"""Draws docs/images/representations.png: the same two generated bars in every representation."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from datamodules.batching.batches import EncodedTracks
from datamodules.sources import load_corpus
from datamodules.windows import cut_windows
from encoders.pitches import drum_name
from encoders.registry import ENCODERS, make_encoder
from encoders.settings import EncoderSettings

SHOWN_TOKENS = 9

notes = next(track.notes for track in load_corpus("demo").tracks if track.label == "rock")
window = cut_windows([notes], 2)[:1]
figure = Figure((11, 15.5), dpi=100, layout="constrained")
encoders = {name: make_encoder(EncoderSettings(encoder=name)) for name in ENCODERS}
heights = [1.6] + [0.55 if encoder.spec.vocabulary else 2 for encoder in encoders.values()]
top, *panels = figure.subplots(len(heights), height_ratios=heights)

played = notes.bar < 2
pitches, row = np.unique(notes.pitch[played], return_inverse=True)
top.scatter(notes.onset_beats[played] + 1, row, notes.velocity[played] / 2)
top.set_yticks(range(len(pitches)), map(drum_name, pitches))
top.set(xlim=(0.9, 9), ylim=(-0.6, len(pitches) - 0.4), xlabel="beat")
top.set_title(f"Two bars of a generated rock groove: {played.sum()} hits", loc="left")

for axes, (name, encoder) in zip(panels, encoders.items(), strict=True):
    [(values, positions)] = EncodedTracks.encode(encoder, [notes], ["demo"]).arrays(window)
    if encoder.spec.vocabulary:
        tokens = [encoder.names[token] for token in values]
        kinds = ["Drum", "Velocity", "Duration", "Off"]
        colours = [
            max((i + 1 for i, k in enumerate(kinds) if k in t.replace("NoteOn", "Drum")), default=0)
            for t in tokens
        ]
        axes.imshow([colours], cmap="tab10", vmin=-0.5, vmax=9.5, aspect="auto")
        axes.set_xticks([])
        axes.set_xlabel("  ".join(tokens[:SHOWN_TOKENS]) + " ...", loc="left", fontsize=8)
        unit = "tokens (blue time, orange drum, green velocity, red duration, purple note-off)"
    else:
        unit = f"steps of {encoder.spec.width} numbers"
        if encoder.spec.position == "path":
            values = np.c_[values, positions / positions.max()]
            unit += f", and a path of {encoder.spec.path_width} (at the bottom)"
        if encoder.spec.width > 100:
            values, unit = values[:, values.any(0)], f"{unit} (empty rows are not drawn)"
        axes.imshow(values.T, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[:].set_visible(False)
    axes.set_yticks([])
    axes.set_title(f"{name}: {len(values)} {unit}", loc="left", fontsize=10)

figure.savefig(Path(__file__).parent / "images" / "representations.png")
