from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import notes_at, random_notes

from encoders.errors import UsageError
from encoders.notes import Metre, Notes
from encoders.trees.grammar import load_grammar
from encoders.trees.parser import parse

SHUFFLE = [beat + part for beat in range(4) for part in (0, 2 / 3)]


def rules(trees):
    return " ".join(map(str, trees.nodes["rule"]))


@pytest.mark.parametrize(
    ("onsets", "expected"),
    [
        ([0], "0"),
        ([0, 3], "5 0 7 0 0"),
        ([0.02, 0.97, 2.03, 2.96], "5 7 0 0 7 0 0"),
        (np.arange(8) / 2, "5 7 9 0 0 9 0 0 7 9 0 0 9 0 0"),
        (SHUFFLE, "5 7 10 0 0 0 10 0 0 0 7 10 0 0 0 10 0 0 0"),
        (np.arange(6) * 2 / 3, "5 8 0 0 0 8 0 0 0"),
        ([0, 0.75, 1.5, 2.5, 3], "5 7 9 0 12 0 0 9 0 0 7 9 0 0 0"),
    ],
)
def test_known_bars(onsets, expected):
    assert rules(parse(notes_at(onsets))) == expected


def test_a_low_timing_weight_reads_a_shuffle_as_dotted_eighths():
    assert 10 not in parse(notes_at(SHUFFLE), timing_weight=24).nodes["rule"]


def test_only_the_same_drum_twice_is_a_flam():
    assert parse(notes_at([0, 0.01], [38, 38])).bar_cost == pytest.approx([1.55 + 0.3])
    assert parse(notes_at([0, 0.01], [38, 36])).bar_cost == pytest.approx([1 + 0.3])


def test_an_early_hit_snaps_across_the_last_bar_line():
    notes = notes_at([0, 3.98])
    trees = parse(notes)
    assert rules(trees) == "0 0"
    assert trees.quantise(notes).onset_beats.tolist() == [0, 4]


def test_silent_bars_are_single_leaves():
    assert rules(parse(notes_at([8]))) == "0 0 0"


@pytest.mark.parametrize("seed", range(20))
def test_each_hit_goes_to_the_nearer_end_of_its_leaf(seed):
    notes = random_notes(seed, hits=10 + 20 * seed)
    trees = parse(notes)
    assert (trees.nodes["rule"][trees.leaf_of_hit] == 0).all()
    leaves = trees.nodes[trees.nodes["rule"] == 0]
    ends = leaves["onset_beats"] + leaves["length_beats"]
    assert leaves["onset_beats"][1:] == pytest.approx(ends[:-1])
    nearest = np.abs(notes.onset_beats[:, None] - np.append(0, ends)).min(1)
    moved = np.abs(trees.nodes["onset_beats"][trees.leaf_of_hit] - notes.onset_beats)
    assert moved == pytest.approx(nearest)


# The paper's table, typed again so that the grammar file is tested too:
# the flam weight, then (children, their segment, weight) for each split.
TABLE = {
    "bar": (1.55, [(2, "half", 0.1), (3, "half", 33)]),
    "half": (1.85, [(2, "quarter", 0.1), (3, "quarter", 8)]),
    "quarter": (2.25, [(2, "8th", 0.1), (3, "8th", 3.25), (4, "16th", 0.15)]),
    "8th": (2.35, [(2, "16th", 0.9)]),
    "16th": (4.15, [(2, "32nd", 0.65)]),
    "32nd": (4.15, []),
}


def every_cost(segment, start, length, hits, timing_weight):
    """The cost of every tree, in exact time. Only an empty segment is never split."""
    flam, splits = TABLE[segment]
    hits = [(onset, pitch) for onset, pitch in hits if start <= onset < start + length]
    early = [pitch for onset, pitch in hits if onset < start + length / 2]
    moved = sum(min(onset - start, start + length - onset) for onset, _ in hits)
    costs = [(flam if len(set(early)) < len(early) else 1) + timing_weight * float(moved)]
    for count, into, weight in splits if hits else []:
        part = length / count
        children = [
            every_cost(into, start + i * part, part, hits, timing_weight) for i in range(count)
        ]
        costs += [weight + sum(choice) for choice in product(*children)]
    return costs


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(0, 383), st.sampled_from([36, 38])), min_size=1, max_size=4),
    st.sampled_from([1, 4, 8]),
    st.sampled_from([5, 30, 300, 3000]),
)
def test_the_cost_is_the_least_of_all_trees(ticks, squeeze, timing_weight):
    hits = sorted({(Fraction(tick // squeeze, 96), pitch) for tick, pitch in ticks})
    trees = parse(notes_at([float(o) for o, _ in hits], [p for _, p in hits]), timing_weight)
    cheapest = min(every_cost("bar", Fraction(0), Fraction(4), hits, timing_weight))
    assert trees.bar_cost[0] == pytest.approx(cheapest)


@pytest.mark.parametrize(
    ("metre", "onsets", "expected"),
    [
        ((3, 4), [0, 1, 1.5, 2], "2 0 9 0 0 0"),
        ((2, 4), [0, 1], "7 0 0"),
        ((2, 2), [0, 3], "5 0 7 0 0"),
        ((6, 8), [0, 1, 1.5], "7 3 0 0 0 0"),
        ((6, 8), [0, 0.75, 1.5], "7 4 0 0 0"),
        ((12, 8), [0, 3, 4.5], "5 0 7 0 0"),
        ((5, 4), [0, 3], "14 0 0"),
        ((5, 4), [0, 1, 2], "14 7 0 0 0"),
        ((7, 8), [0, 1, 2], "14 0 0 0"),
        ((7, 8), [0, 1.5, 2.5], "14 0 0 0"),
        ((3, 2), [0, 2, 4], "2 0 0 0"),
        ((5, 16), [0, 0.75], "2 0 0 0 0 0"),
    ],
)
def test_known_bars_in_other_metres(metre, onsets, expected):
    notes = notes_at(onsets, metre=metre)
    trees = parse(notes, timing_weight=100)
    assert rules(trees) == expected
    assert trees.quantise(notes).onset_beats == pytest.approx(onsets)


@given(
    st.lists(
        st.tuples(st.integers(1, 13), st.sampled_from([1, 2, 4, 8, 16]), st.integers(1, 60)),
        min_size=1,
        max_size=5,
    ),
    st.integers(0, 99),
)
def test_leaves_tile_any_run_of_metres_and_cut_bars(changes, seed):
    starts = np.cumsum([0] + [twelfths / 12 for *_, twelfths in changes])
    metres = tuple(Metre(n, d, start) for (n, d, _), start in zip(changes, starts, strict=False))
    loose = random_notes(seed)
    columns = loose.onset_beats, loose.duration_beats, loose.pitch, loose.velocity
    notes = Notes.arrange(*columns, loose.tempo, metres)
    nodes = parse(notes).nodes
    leaves, bars = nodes[nodes["rule"] == 0], nodes[nodes["depth"] == 0]
    assert np.diff(leaves["onset_beats"]) == pytest.approx(leaves["length_beats"][:-1])
    assert bars["onset_beats"][: notes.bar_count] == pytest.approx(
        notes.bar_lines_beats[: min(len(bars), notes.bar_count)]
    )
    assert nodes["depth"].max() < load_grammar().levels


FIVES = """
rule_count: 4
metres: {4/4: bar}
other_bars: {rule: 3, weight: 1, flam: 1, units: [fifth]}
segments:
  bar: {beats: 4, flam: 1, splits: [{rule: 2, count: 5, into: fifth, weight: 0.1}]}
  fifth: {beats: 0.8, flam: 1}
"""


def test_a_grammar_of_ones_own():
    assert rules(parse(notes_at([0, 0.8, 2.4]), grammar=FIVES)) == "2 0 0 0 0 0"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("into: fifth", "into: bar", "in a circle"),
        ("into: fifth", "into: sixth", "no segment is named 'sixth'"),
        ("rule: 2", "rule: 9", "below rule_count"),
        ("count: 5", "count: 1", "2 to 255 parts"),
        ("weight: 0.1", "weigth: 0.1", "splits.0.weig"),
        ("{4/4: bar}", "{4/4: bar", "not valid YAML"),
    ],
)
def test_a_faulty_grammar_is_refused(old, new, cause):
    with pytest.raises(UsageError, match=cause):
        load_grammar(FIVES.replace(old, new))
