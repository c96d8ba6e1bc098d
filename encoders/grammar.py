"""A weighted rhythm grammar, read from YAML into the arrays that the parser walks."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import yaml

LEAF_RULE = 0
ROOT_RULE = 1


@dataclass(frozen=True)
class Grammar:
    """Segment 0 is the bar. Segment `s` has the splits `first_split[s]:first_split[s + 1]`."""

    metre: str
    rule_count: int
    flam_weight: np.ndarray
    first_split: np.ndarray
    split_rule: np.ndarray
    split_count: np.ndarray
    split_into: np.ndarray
    split_weight: np.ndarray
    levels: int
    """Levels from the bar to the shortest segment."""
    candidates_per_bar: int
    """Segments in all of a bar's possible trees together."""


@cache
def drum_grammar() -> Grammar:
    table = yaml.safe_load((Path(__file__).parent / "grammars" / "drums.yaml").read_bytes())
    segments = table["segments"]
    names = list(segments)
    splits = [split for segment in segments.values() for split in segment["splits"]]

    def levels(name: str) -> int:
        return 1 + max((levels(split["into"]) for split in segments[name]["splits"]), default=0)

    def candidates(name: str) -> int:
        return 1 + sum(s["count"] * candidates(s["into"]) for s in segments[name]["splits"])

    return Grammar(
        metre=table["metre"],
        rule_count=table["rule_count"],
        flam_weight=np.array([segment["flam"] for segment in segments.values()], dtype=float),
        first_split=np.cumsum([0] + [len(segment["splits"]) for segment in segments.values()]),
        split_rule=np.array([split["rule"] for split in splits]),
        split_count=np.array([split["count"] for split in splits]),
        split_into=np.array([names.index(split["into"]) for split in splits]),
        split_weight=np.array([split["weight"] for split in splits], dtype=float),
        levels=levels(names[0]),
        candidates_per_bar=candidates(names[0]),
    )
