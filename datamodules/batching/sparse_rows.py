"""Steps whose values are mostly zero, stored as the cells that are not."""

import numpy as np

from datamodules.cache import Arrays
from encoders.ranges import unrolled


def sparsely(steps: Arrays) -> Arrays:
    """With other arrays in place of `values`. Offsets are within these steps, so parts can join."""
    values = steps.pop("values")
    row, column = np.nonzero(values)
    return steps | {
        "cells": values[row, column],
        "columns": column.astype(np.uint16),
        "cell_starts": np.searchsorted(row, np.arange(len(values) + 1)).astype(np.uint32),
        "parts": np.array([[len(values), len(row)]]),
    }


class SparseRows:
    """Stands in for the values where `Encoder.gather` takes rows of them."""

    def __init__(self, steps: Arrays, width: int) -> None:
        self.steps = steps
        self.width = width
        self._first_row, self._first_cell = (steps["parts"].cumsum(0) - steps["parts"]).T

    def take(self, rows: np.ndarray, axis: int) -> np.ndarray:
        part = np.searchsorted(self._first_row, rows, side="right") - 1
        start, end = (self.steps["cell_starts"][rows + part + n].astype(int) for n in (0, 1))
        row, cell = unrolled(self._first_cell[part] + start, end - start)
        values = np.zeros((len(rows), self.width), self.steps["cells"].dtype)
        values[row, self.steps["columns"][cell]] = self.steps["cells"][cell]
        return values
