"""One voice's notes as written values: chords, rests, ties and tuplets. Times are in ticks."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from encoders.errors import InputError
from encoders.notes import Notes
from encoders.trees.nodes import Trees

TYPES = ("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")
FINEST = 4096  # the largest denominator of a length in beats


class Tuplet(NamedTuple):
    start: int
    end: int
    actual: int
    normal: int


class Bar(NamedTuple):
    start: int
    end: int
    numerator: int
    denominator: int
    beat: int
    """What is counted and beamed together: a dotted quarter in 6/8."""


@dataclass(frozen=True)
class Value:
    start: int
    end: int
    type: str
    is_dotted: bool
    tuplets: tuple[Tuplet, ...]
    """Those that it is in, from the outermost."""
    notes: list[int]
    """None for a rest."""

    @property
    def flags(self) -> int:
        return max(TYPES.index(self.type) - TYPES.index("quarter"), 0)


class Grid:
    """A track's bars and trees, in whole ticks."""

    def __init__(self, notes: Notes, trees: Trees) -> None:
        nodes = trees.nodes
        lengths = (Fraction(own).limit_denominator(FINEST) for own in set(nodes["length_beats"]))
        self.ticks_per_beat = ticks = math.lcm(16, *(own.denominator for own in lengths))
        if ticks > 2**20:
            raise _unwritable()
        start = np.rint(nodes["onset_beats"] * ticks).astype(int)
        end = np.rint((nodes["onset_beats"] + nodes["length_beats"]) * ticks).astype(int)
        self.onset = start[trees.leaf_of_hit]
        self.bars = [
            self._bar(int(start[root]), int(end[root]), notes) for root in trees.bar_starts[:-1]
        ]
        # A node is split in a tuplet where its first child's length has a new odd factor.
        self._tuplets: list[list[Tuplet]] = [[] for _ in self.bars]
        ratios = {0: Fraction(1, ticks)}
        for parent in np.flatnonzero(np.diff(nodes["depth"].astype(int)) > 0).tolist():
            depth, child = int(nodes["depth"][parent]), parent + 1
            odd = (int(end[child] - start[child]) * ratios[depth]).denominator
            odd //= odd & -odd
            normal = 2 ** (odd.bit_length() - 1)
            ratios[depth + 1] = ratios[depth] * odd / normal
            if odd > 1:
                tuplet = Tuplet(int(start[parent]), int(end[parent]), odd, normal)
                self._tuplets[nodes["bar"][parent]].append(tuplet)

    def _bar(self, start: int, end: int, notes: Notes) -> Bar:
        ticks = self.ticks_per_beat
        stated = bisect_right(notes.metres, (start + 0.5) / ticks, key=lambda m: m.start_beats)
        whole_notes = Fraction(end - start, 4 * ticks)
        denominator = math.lcm(notes.metres[stated - 1].denominator, whole_notes.denominator)
        numerator = int(whole_notes * denominator)
        is_compound = numerator % 3 == 0 and denominator >= 8
        return Bar(
            start, end, numerator, denominator, 12 * ticks // denominator if is_compound else ticks
        )

    def beat_lines(self) -> np.ndarray:
        lines = [np.arange(bar.start, bar.end, bar.beat) for bar in self.bars]
        return np.append(np.concatenate(lines), self.bars[-1].end)

    def values(self, voice: np.ndarray, ends: np.ndarray) -> Iterator[list[Value]]:
        """For each bar. `voice` has the indices of its notes, and `ends` where each one stops."""
        starting: dict[int, list[int]] = {}
        for note in voice.tolist():
            starting.setdefault(int(self.onset[note]), []).append(note)
        end_of = dict(zip(voice.tolist(), ends.tolist(), strict=True))
        onsets, changes = sorted(starting), sorted({*starting, *end_of.values()})
        sounding: list[int] = []
        for bar, in_bar in zip(self.bars, self._tuplets, strict=True):
            tuplets = [own for own in in_bar if _between(onsets, own.start, own.end)]
            edges = {edge for own in tuplets for edge in (own.start, own.end)}
            cuts = sorted({bar.start, bar.end, *edges, *_between(changes, bar.start, bar.end)})
            values: list[Value] = []
            for start, end in pairwise(cuts):
                sounding = [n for n in sounding if end_of[n] > start] + starting.get(start, [])
                inside = tuple(own for own in tuplets if own.start <= start < own.end)
                values += self._written(start, end, bar, inside, sounding)
            yield values

    def _written(
        self, start: int, end: int, bar: Bar, tuplets: tuple[Tuplet, ...], notes: list[int]
    ) -> Iterator[Value]:
        """The longest values, one after another, that don't hide the beat."""
        ratio = math.prod((Fraction(own.normal, own.actual) for own in tuplets), start=Fraction(1))
        while start < end:
            for length, name, is_dotted in _lengths(ratio * self.ticks_per_beat):
                if start + length <= end and (tuplets or _shows_beat(start, length, bar, notes)):
                    yield Value(start, start + length, name, is_dotted, tuplets, notes)
                    start += length
                    break
            else:
                raise _unwritable()


def _between(ticks: list[int], start: int, end: int) -> list[int]:
    return ticks[bisect_right(ticks, start) : bisect_left(ticks, end)]


@cache
def _lengths(quarter: Fraction) -> list[tuple[int, str, bool]]:
    """The length, type and dot of each value, from the longest, if a quarter has these ticks."""
    plain = {name: quarter * 8 / 2**number for number, name in enumerate(TYPES)}
    every = [
        (own * (2 + dot) / 2, name, dot) for name, own in plain.items() for dot in (True, False)
    ]
    return [(int(own), name, dot) for own, name, dot in every if own.denominator == 1]


def _shows_beat(start: int, length: int, bar: Bar, notes: list[int]) -> bool:
    place, whole = start - bar.start, bar.end - bar.start
    if place % bar.beat + length <= bar.beat:
        return True
    if place % bar.beat:
        return False
    if not notes:
        return length % bar.beat == 0 and place % length == 0 and whole % length == 0
    is_dotted_beat = 2 * length == 3 * bar.beat
    hides_the_middle = whole == 4 * bar.beat and 0 < place < whole // 2 < place + length
    return (length % bar.beat == 0 or is_dotted_beat) and not hides_the_middle


def _unwritable() -> InputError:
    return InputError("a bar's length can't be written in notes; give that bar a usual metre")
