"""A row describes a track or a window: by a fixed list of values, or by counts of hashed codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

COLUMN_BITS = 14
KIND_COLUMNS = 2**COLUMN_BITS
DECIMALS = 5  # models go by ranks, which would make much of rounding errors
# NumPy works faster with an array of no dimensions than with a number.
_OFFSET, _ODD, _SHIFT, _HALF = (
    np.array(n, np.int64) for n in (0x9E3779B9, 0x2545F4914F6CDD1D, 29, 32)
)


@dataclass(frozen=True)
class Row:
    values: np.ndarray
    columns: np.ndarray | None = None
    """Where `values` are counts, the column of each. Every kind has `KIND_COLUMNS`."""
    kinds: int = 0

    @classmethod
    def of_values(cls, values: np.ndarray) -> Self:
        return cls(values.round(DECIMALS).astype(np.float32))

    @classmethod
    def of_codes(cls, kinds: Sequence[np.ndarray]) -> Self:
        starts = np.repeat(np.arange(len(kinds)) * KIND_COLUMNS, [len(own) for own in kinds])
        hashed = scrambled(np.concatenate(kinds, dtype=np.int64)) & KIND_COLUMNS - 1
        columns, counts = np.unique((starts + hashed).astype(np.int32), return_counts=True)
        return cls(counts.astype(np.float32), columns, len(kinds))


def scrambled(codes: np.ndarray) -> np.ndarray:
    """A hash that is the same on every machine. Products wrap around."""
    mixed = codes + _OFFSET
    mixed *= _ODD
    mixed ^= mixed >> _SHIFT
    mixed *= _ODD
    mixed ^= mixed >> _HALF
    return mixed


def folded(columns: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    """A sparse row in few columns. Random signs keep its products with other rows, on average."""
    mixed = scrambled(columns.astype(np.int64))
    return np.bincount(mixed % width, np.where(mixed < 0, -values, values), width)


def joint(*facts: np.ndarray) -> np.ndarray:
    """One code for each combination of facts."""
    codes = facts[0].astype(np.int64, copy=False)
    for fact in facts[1:]:
        codes = scrambled(codes) + fact
    return codes


def runs(values: np.ndarray, length: int) -> np.ndarray:
    """One code for each run of so many values."""
    count = max(len(values) - length + 1, 0)
    return joint(*(values[start : start + count] for start in range(length)))


def runs_up_to(values: np.ndarray, longest: int) -> list[np.ndarray]:
    """`runs` of each length from 1, where each is built on the one before."""
    codes = [values]
    for length in range(1, longest):
        codes.append(scrambled(codes[-1][:-1]) + values[length:])
    return codes
