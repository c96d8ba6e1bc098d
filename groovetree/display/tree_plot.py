"""A picture of rhythmic trees above their hits, as played and as quantised."""

from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from encoders.errors import UsageError
from encoders.notes import MAX_VELOCITY, Notes
from encoders.trees.grammar import LEAF_RULE
from encoders.trees.nodes import Trees
from groovetree.display.pictures import INK, sound_rows
from tune.report.lettering import Key

BARS_PER_ROW = 2
ROWS = 4
PLAYED, FAINT = "#d9730d", "#c8ccd0"


def plot_trees(
    notes: Notes, trees: Trees, path: Path, name: str, first_bar: int | None
) -> list[str]:
    """`first_bar` counts from 1. Returns the key, if the name had to be numbered."""
    key = Key()
    name = key.label(name, 100)
    hit_bars = trees.nodes["bar"][trees.leaf_of_hit]
    first = hit_bars[0] if first_bar is None else first_bar - 1
    if first >= trees.bar_count:
        raise UsageError(f"--first-bar {first_bar} is past the last bar, {trees.bar_count}")
    end = min(first + ROWS * BARS_PER_ROW, trees.bar_count)
    sounds = np.unique(notes.sound[(first <= hit_bars) & (hit_bars < end)])
    starts = range(first, end, BARS_PER_ROW)
    heights = [1.5, 0.3 + 0.19 * min(len(sounds), 24)] * len(starts)
    figure = Figure((12, sum(heights) + 0.3 * len(starts) + 0.6), dpi=110, layout="constrained")
    rows = figure.subplots(len(heights), height_ratios=heights).reshape(-1, 2)
    for start, (tree_axes, hit_axes) in zip(starts, rows, strict=True):
        bars = range(start, min(start + BARS_PER_ROW, end))
        _draw_trees(tree_axes, trees, bars)
        _draw_hits(hit_axes, notes, trees, bars, sounds)
        wholes = trees.nodes[trees.bar_starts[bars]]
        left = wholes["onset_beats"][0]
        right = left + BARS_PER_ROW * wholes["length_beats"].mean()
        for axes in (tree_axes, hit_axes):
            axes.set_xlim(left - 0.15, right + 0.05)
    figure.legend(*hit_axes.get_legend_handles_labels(), loc="outside lower right", ncols=2)
    title = f"{name}: bars {first + 1} to {end} of {trees.bar_count}. Numbers are grammar rules."
    figure.suptitle(title, parse_math=False)
    figure.savefig(path)
    return key.lines


def _draw_trees(axes: Axes, trees: Trees, bars: range) -> None:
    """A leaf stands on its onset, and any other node above the middle of its children."""
    start, end = trees.bar_starts[[bars.start, bars.stop]]
    nodes = trees.nodes[start:end]
    depth, leaf = nodes["depth"].astype(int), nodes["rule"] == LEAF_RULE
    floor = depth.max() + 0.6
    x, y = nodes["onset_beats"].copy(), np.where(leaf, floor, depth)
    waiting: dict[int, list[int]] = {}
    for node in reversed(range(len(nodes))):
        if not leaf[node]:
            children = waiting.pop(depth[node] + 1)
            x[node] = (x[children[0]] + x[children[-1]]) / 2
            for child in children:
                path_y = [depth[node], depth[child], y[child]]
                axes.plot(x[[node, child, child]], path_y, color=INK, linewidth=0.8)
            box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": INK}
            rule = str(nodes["rule"][node])
            axes.text(x[node], y[node], rule, ha="center", va="center", fontsize=8, bbox=box)
        waiting.setdefault(depth[node], []).append(node)
    sounding = np.isin(np.arange(start, end), trees.leaf_of_hit)[leaf]
    axes.scatter(x[leaf], y[leaf], 18, np.where(sounding, INK, "white"), edgecolors=INK, zorder=3)
    axes.set_ylim(floor + 0.2, -0.5)
    axes.set_axis_off()


def _draw_hits(axes: Axes, notes: Notes, trees: Trees, bars: range, sounds: np.ndarray) -> None:
    nodes = trees.nodes[slice(*trees.bar_starts[[bars.start, bars.stop]])]
    for onset in nodes["onset_beats"][nodes["rule"] == LEAF_RULE]:
        axes.axvline(onset, color=FAINT, linewidth=0.6, zorder=0)
    leaves = trees.nodes[trees.leaf_of_hit]
    shown = np.isin(leaves["bar"], bars)
    row = sound_rows(axes, sounds)[notes.sound[shown]]
    size = 8 + 60 * (notes.velocity[shown] / MAX_VELOCITY)
    axes.scatter(leaves["onset_beats"][shown], row, size, INK, label="quantised (size is velocity)")
    axes.scatter(notes.onset_beats[shown], row, 70, PLAYED, marker="|", label="as played")
    wholes = nodes[nodes["depth"] == 0]
    beats = [(whole, beat) for whole in wholes for beat in range(ceil(whole["length_beats"]))]
    axes.set_xticks(
        [whole["onset_beats"] + beat for whole, beat in beats],
        [str(beat + 1) if beat else f"bar {whole['bar'] + 1}" for whole, beat in beats],
    )
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
