"""One vector of a track's patterns, with nothing learnt, whose cosines say how alike tracks are."""

from functools import cache

import numpy as np

from encoders.notes import Notes
from encoders.profiles.hearing import Hearing, unit_rows
from encoders.profiles.patterns import family_of_each_kind, patterns
from encoders.profiles.rows import KIND_COLUMNS, Row, folded

WIDTH = 4096
EMPHASIS = {"melody": 1.5, "metre": 1.5, "drums": 1.5}  # what a piece keeps from take to take


def fingerprint(notes: Notes) -> np.ndarray:
    """Of length 1. Each kind of pattern counts the same, however often it occurs."""
    row = Row.of_codes(patterns(Hearing(notes)))
    assert row.columns is not None
    kind, values = row.columns // KIND_COLUMNS, np.log1p(row.values)
    lengths = np.sqrt(np.bincount(kind, values**2))
    return unit_rows(folded(row.columns, values * _weights()[kind] / lengths[kind], WIDTH))


@cache
def _weights() -> np.ndarray:
    return np.array([EMPHASIS.get(family, 1) for family in family_of_each_kind()])
