"""The encoders that give one row, by name."""

from collections.abc import Callable

import numpy as np

from encoders.notes import Notes
from encoders.profiles.hearing import Hearing
from encoders.profiles.patterns import patterns
from encoders.profiles.rows import Row
from encoders.profiles.statistics import statistics


def _statistics(notes: Notes, without: str) -> Row:
    return Row.of_values(np.array(list(statistics(notes, without).values())))


def _patterns(notes: Notes, without: str) -> Row:
    return Row.of_codes(patterns(Hearing(notes), without))


PROFILES: dict[str, Callable[[Notes, str], Row]] = {
    "statistics": _statistics,
    "patterns": _patterns,
}
"""Each takes the notes, and the name of a family to leave out."""
