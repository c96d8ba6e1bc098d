"""The encoders that give one row, by name."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from encoders.notes import Notes
from encoders.profiles.hearing import Hearing
from encoders.profiles.patterns import patterns
from encoders.profiles.rows import Row
from encoders.profiles.statistics import by_family


def _statistics(notes: Notes, without: str) -> Row:
    values = chain.from_iterable(own.values() for own in by_family(notes, without).values())
    return Row.of_values(np.fromiter(values, float))


def _patterns(notes: Notes, without: str) -> Row:
    return Row.of_codes(patterns(Hearing(notes), without))


def _vectors(notes: Notes, without: str) -> Row:
    return Row(notes.vector.astype(np.float32))


PROFILES: dict[str, Callable[[Notes, str], Row]] = {
    "statistics": _statistics,
    "patterns": _patterns,
    "vectors": _vectors,
}
"""Each takes the notes, and the name of a family to leave out."""
