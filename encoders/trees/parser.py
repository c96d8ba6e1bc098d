"""Each bar's cheapest rhythmic tree, found exactly by dynamic programming."""

import numpy as np

from encoders.errors import UsageError
from encoders.notes import BarKind, Notes
from encoders.settings import DEFAULT_TIMING_WEIGHT, MAX_TIMING_WEIGHT
from encoders.trees.grammar import load_grammar
from encoders.trees.nodes import Trees


def parse(notes: Notes, timing_weight: float = DEFAULT_TIMING_WEIGHT, grammar: str = "") -> Trees:
    """Parse a track. `timing_weight` is the cost of moving one hit by one beat."""
    from encoders.trees import (
        parser_loops,  # numba is slow to import, and most models don't need it
    )

    if not 0 < timing_weight <= MAX_TIMING_WEIGHT:
        raise UsageError(f"the timing weight must be above 0, and at most {MAX_TIMING_WEIGHT:,}")
    # One more bar, for hits that snap across the last bar line.
    last, lines = notes.metres[-1], notes.bar_lines_beats
    kinds, kind_of_bar = notes.bar_kinds
    extra = BarKind(last.numerator, last.denominator, last.bar_beats)
    bars = load_grammar(grammar).for_bars((*kinds, extra))
    # A note that is doubled, as for a layered sound, is one hit and no flam.
    sound, onset = notes.sound, notes.onset_beats
    is_new = np.append(True, (onset[1:] != onset[:-1]) | (sound[1:] != sound[:-1]))
    nodes, leaf_of_hit, bar_cost = parser_loops.parse_bars(
        onset[is_new],
        sound[is_new],
        np.append(lines, lines[-1] + extra.beats),
        np.append(bars.roots[kind_of_bar], bars.roots[-1]),
        bars.rules,
        float(timing_weight),
        np.empty(bars.candidates, parser_loops.CANDIDATE),
    )
    leaf_of_hit = leaf_of_hit[is_new.cumsum() - 1]
    bar_count = nodes["bar"][leaf_of_hit[-1]] + 1
    return Trees(nodes[nodes["bar"] < bar_count], leaf_of_hit, bar_cost[:bar_count])
