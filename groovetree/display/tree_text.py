"""Rhythmic trees as text and as JSON. People count bars and beats from 1, and so does the text."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any

from encoders.notes import DRUM_SOUNDS, Notes
from encoders.pitches import sound_name
from encoders.text import counted
from encoders.trees.grammar import LEAF_RULE
from encoders.trees.nodes import Trees


def trees_as_json(notes: Notes, trees: Trees) -> dict[str, Any]:
    rules, onsets = trees.nodes["rule"].tolist(), trees.nodes["onset_beats"].tolist()
    lengths, hits = trees.nodes["length_beats"].tolist(), _hits_by_leaf(notes, trees)
    bars = []
    for cost, (start, end) in zip(trees.bar_cost, pairwise(trees.bar_starts), strict=True):
        leaves = [
            {
                "onset_beats": round(onsets[node] - onsets[start], 6),
                "length_beats": round(lengths[node], 6),
                "hits": [
                    {"pitch": sound % DRUM_SOUNDS, "velocity": velocity}
                    for sound, velocity in hits.get(node, ())
                ],
            }
            for node in range(start, end)
            if rules[node] == LEAF_RULE
        ]
        bars.append({"rules": rules[start:end], "cost": round(cost, 6), "leaves": leaves})
    return {"hits": len(notes), "bars": bars}


def trees_as_text(notes: Notes, trees: Trees) -> str:
    hits = _hits_by_leaf(notes, trees)
    lines = [f"{counted(len(notes), 'hit')} in {counted(trees.bar_count, 'bar')}"]
    indents = {0: ""}
    bar_onset = 0.0
    for node, (rule, depth, child, siblings, bar, onset, _) in enumerate(trees.nodes.tolist()):
        if depth == 0:
            bar_onset, branch = onset, f"\nbar {bar + 1}: "
        else:
            last = child == siblings
            branch = indents[depth - 1] + ("└─ " if last else "├─ ")
            indents[depth] = indents[depth - 1] + ("   " if last else "│  ")
        if rule == LEAF_RULE:
            played = (
                ", ".join(
                    f"{sound_name(sound)} {velocity}" for sound, velocity in hits.get(node, ())
                )
                or "-"
            )
            lines.append(f"{branch}beat {_beat(round(onset - bar_onset, 9))}: {played}")
        else:
            lines.append(f"{branch}rule {rule}")
    return "\n".join(lines)


def _hits_by_leaf(notes: Notes, trees: Trees) -> dict[int, list[tuple[int, int]]]:
    hits = defaultdict(list)
    columns = trees.leaf_of_hit.tolist(), notes.sound.tolist(), notes.velocity.tolist()
    for leaf, sound, velocity in sorted(zip(*columns, strict=True)):
        hits[leaf].append((sound, velocity))
    return hits


@cache
def _beat(beats_into_bar: float) -> str:
    whole, part = divmod(Fraction(beats_into_bar).limit_denominator(1000), 1)
    return f"{whole + 1} {part}" if part else str(whole + 1)
