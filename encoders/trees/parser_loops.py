"""The parser's compiled loops.

A hit in the first half of a leaf snaps to the leaf's start, and one in the second half to the next
leaf. A leaf's cost depends only on the hits played inside it, so segments are solved one by one.
"""

import numpy as np

from encoders.compiling import compiler
from encoders.trees.grammar import LEAF_RULE, Rules
from encoders.trees.nodes import NODE

LEAF_COST = 1.0

# Thirds of a beat are not exact in binary. Far below a tick, and far above rounding error.
_TOLERANCE = 1e-9
_NO_SPLIT = -1

CANDIDATE = np.dtype(
    [
        ("segment", np.int32),
        ("first_hit", np.int32),
        ("first_late_hit", np.int32),
        ("end_hit", np.int32),
        ("first_child", np.int32),
        ("split", np.int32),
        ("depth", np.int32),
        ("child", np.int32),
        ("siblings", np.int32),
        ("onset", np.float64),
        ("length", np.float64),
        ("cost", np.float64),
    ],
    align=True,
)

compiled = compiler(globals())


@compiled
def parse_bars(
    onsets: np.ndarray,
    pitches: np.ndarray,
    bar_lines: np.ndarray,
    bar_segments: np.ndarray,
    rules: Rules,
    timing_weight: float,
    candidates: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    bar_cost = np.empty(len(bar_lines) - 1)
    nodes = np.empty(len(candidates) + len(onsets), NODE)
    leaf_of_hit = np.empty(len(onsets), np.int64)
    stack = np.empty(len(candidates), np.int64)
    last_struck = np.full(256, -1)
    node_count = placed = hit = 0
    for bar in range(len(bar_cost)):
        whole = candidates[0]
        whole.segment, whole.depth, whole.child, whole.siblings = bar_segments[bar], 0, 1, 1
        whole.onset, whole.length = bar_lines[bar], bar_lines[bar + 1] - bar_lines[bar]
        whole.first_hit = hit
        hit = _first_hit_from(onsets, hit, len(onsets), bar_lines[bar + 1])
        whole.end_hit = hit
        count = _list_candidates(
            candidates, onsets, pitches, rules, timing_weight, last_struck, bar
        )
        _choose_splits(candidates, count, rules)
        bar_cost[bar] = whole.cost

        if node_count + count > len(nodes):
            nodes = np.concatenate((nodes, nodes))
        stack[0], height = 0, 1
        while height:
            height -= 1
            chosen, node = candidates[stack[height]], nodes[node_count]
            node.bar, node.depth = bar, chosen.depth
            node.child, node.siblings = chosen.child, chosen.siblings
            node.onset_beats, node.length_beats = chosen.onset, chosen.length
            if chosen.split == _NO_SPLIT:
                node.rule = LEAF_RULE
                while placed < chosen.first_late_hit:  # the previous leaf's late hits too
                    leaf_of_hit[placed] = node_count
                    placed += 1
            else:
                node.rule = rules.split_rule[chosen.split]
                for child in range(_part_count(rules, chosen.split) - 1, -1, -1):
                    stack[height] = chosen.first_child + child
                    height += 1
            node_count += 1
    return nodes[:node_count], leaf_of_hit, bar_cost


@compiled
def _list_candidates(
    candidates: np.ndarray,
    onsets: np.ndarray,
    pitches: np.ndarray,
    rules: Rules,
    timing_weight: float,
    last_struck: np.ndarray,
    bar: int,
) -> int:
    """From the bar down, cost each segment as a leaf and list the parts of its useful splits."""
    flam_weight = rules.flam_weight
    first_split = rules.first_split
    split_weight = rules.split_weight
    index, count = 0, 1
    while index < count:
        parent = candidates[index]
        start, end = parent.onset, parent.onset + parent.length
        late = _first_hit_from(onsets, parent.first_hit, parent.end_hit, (start + end) / 2)
        visit = bar * len(candidates) + index  # unique, so `last_struck` needs no clearing
        leaf_cost, moved_beats = LEAF_COST, 0.0
        for hit in range(parent.first_hit, late):
            if last_struck[pitches[hit]] == visit:
                leaf_cost = flam_weight[parent.segment]
            last_struck[pitches[hit]] = visit
            moved_beats += abs(onsets[hit] - start)
        for hit in range(late, parent.end_hit):
            moved_beats += end - onsets[hit]
        parent.cost = leaf_cost + timing_weight * moved_beats
        parent.first_late_hit, parent.first_child, parent.split = late, count, _NO_SPLIT

        for split in range(first_split[parent.segment], first_split[parent.segment + 1]):
            parts, first_part = _part_count(rules, split), rules.first_part[split]
            if not _may_win(split_weight[split], parts, parent.cost):
                continue
            hit = parent.first_hit
            for part in range(parts):
                child = candidates[count]
                child.segment, child.depth = rules.part_segment[first_part + part], parent.depth + 1
                child.child, child.siblings = part + 1, parts
                child.length = parent.length * rules.part_length[first_part + part]
                child.onset = start + parent.length * rules.part_start[first_part + part]
                child.first_hit = hit
                hit = _first_hit_from(onsets, hit, parent.end_hit, child.onset + child.length)
                child.end_hit = parent.end_hit if part == parts - 1 else hit
                count += 1
        index += 1
    return count


@compiled
def _choose_splits(candidates: np.ndarray, count: int, rules: Rules) -> None:
    """From the shortest segments up, keep the cheapest option. A tie goes to the earlier rule."""
    first_split, split_weight = rules.first_split, rules.split_weight
    for index in range(count - 1, -1, -1):
        parent = candidates[index]
        leaf_cost, first_child = parent.cost, parent.first_child
        for split in range(first_split[parent.segment], first_split[parent.segment + 1]):
            parts = _part_count(rules, split)
            if not _may_win(split_weight[split], parts, leaf_cost):
                continue
            cost = split_weight[split]
            for child in range(first_child, first_child + parts):
                cost += candidates[child].cost
            if cost < parent.cost - _TOLERANCE:
                parent.cost, parent.split, parent.first_child = cost, split, first_child
            first_child += parts


@compiled(inline="always")
def _part_count(rules: Rules, split: int) -> int:
    return rules.first_part[split + 1] - rules.first_part[split]


@compiled
def _may_win(weight: float, parts: int, leaf_cost: float) -> bool:
    """No part costs less than a plain leaf, so most splits can be ruled out unseen."""
    return weight + parts * LEAF_COST < leaf_cost


@compiled
def _first_hit_from(onsets: np.ndarray, first: int, end: int, beat: float) -> int:
    while first < end and onsets[first] < beat - _TOLERANCE:
        first += 1
    return first
