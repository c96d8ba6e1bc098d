"""A weighted rhythm grammar, as the arrays that the parser walks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from encoders.errors import UsageError
from encoders.notes import BarKind
from encoders.trees.grammar_file import BUILT_IN, MAX_PARTS, Segment, Split, parse_grammar

LEAF_RULE = 0
ROOT_RULE = 1
MAX_LEVELS = 12
MAX_CANDIDATES = 20_000


class Rules(NamedTuple):
    """Segment `s` has the splits `first_split[s]:first_split[s + 1]`, and a split its parts."""

    flam_weight: np.ndarray
    first_split: np.ndarray
    split_rule: np.ndarray
    split_weight: np.ndarray
    first_part: np.ndarray
    part_segment: np.ndarray
    part_start: np.ndarray
    """As a share of the split segment, like `part_length`."""
    part_length: np.ndarray


@dataclass(frozen=True)
class BarRules:
    rules: Rules
    roots: np.ndarray
    """The segment of each kind of bar that was asked for."""
    candidates: int
    """The most segments in all of one bar's possible trees together."""


class Grammar:
    def __init__(self, text: str) -> None:
        self._file = file = parse_grammar(text or BUILT_IN.read_bytes())
        self.rule_count = file.rule_count
        self._measured: dict[str, tuple[int, int]] = {}
        self.levels = max(
            [self._measure(name)[0] for name in file.metres.values()]
            + [self._measure(name)[0] + 1 for name in file.other_bars.units]
        )
        """Levels from a bar to the shortest segment."""
        self.for_bars = lru_cache(64)(self._for_bars)

    def _for_bars(self, kinds: tuple[BarKind, ...]) -> BarRules:
        roots = [self._root(kind) for kind in kinds]
        names = list(self._file.segments)
        segments = [*self._file.segments.values(), *roots]
        splits = [split for segment in segments for split in segment.splits]
        shares = [self._shares(split.parts) for split in splits]
        rules = Rules(
            np.array([segment.flam for segment in segments], float),
            np.cumsum([0] + [len(segment.splits) for segment in segments]),
            np.array([split.rule for split in splits], int),
            np.array([split.weight for split in splits], float),
            np.cumsum([0] + [len(split.parts) for split in splits]),
            np.array([names.index(part) for split in splits for part in split.parts], int),
            np.array([start for share in shares for start in np.cumsum(share) - share], float),
            np.array([length for share in shares for length in share], float),
        )
        candidates = max(self._measure_parts(root, 0)[1] for root in roots)
        return BarRules(rules, len(names) + np.arange(len(roots)), candidates)

    def _root(self, kind: BarKind) -> Segment:
        file, other = self._file, self._file.other_bars
        if kind.is_whole and str(kind) in file.metres:
            return file.segments[file.metres[str(kind)]]
        beats = {name: file.segments[name].beats for name in other.units}
        fitting = (
            name
            for name, unit in beats.items()
            if unit <= 4 / kind.denominator and (kind.beats / unit).is_integer()
        )
        unit = next(fitting, other.units[-1])
        count = min(round(kind.beats / beats[unit]), MAX_PARTS)
        if count < 2:
            return file.segments[unit]
        split = Split(rule=other.rule, into=unit, count=count, weight=other.weight)
        return Segment(beats=kind.beats, flam=other.flam, splits=[split])

    def _shares(self, parts: Sequence[str]) -> np.ndarray:
        beats = np.array([self._file.segments[part].beats for part in parts])
        return beats / beats.sum()

    def _measure(self, name: str, depth: int = 0) -> tuple[int, int]:
        """A segment's levels and candidates."""
        if name not in self._measured and depth < MAX_LEVELS:
            self._measured[name] = self._measure_parts(self._file.segments[name], depth)
        levels, candidates = self._measured.get(name, (MAX_LEVELS + 1, 0))
        if levels > MAX_LEVELS or candidates > MAX_CANDIDATES:
            raise UsageError(
                f"the grammar splits '{name}' in a circle, or past the limit of {MAX_LEVELS} "
                f"levels or {MAX_CANDIDATES:,} possible segments; remove splits"
            )
        return levels, candidates

    def _measure_parts(self, segment: Segment, depth: int) -> tuple[int, int]:
        parts = [self._measure(part, depth + 1) for split in segment.splits for part in split.parts]
        return 1 + max((levels for levels, _ in parts), default=0), 1 + sum(n for _, n in parts)


@cache
def load_grammar(text: str = "") -> Grammar:
    """From a grammar file's text; by default the built-in one."""
    return Grammar(text)
