"""Values as their ranks among the training rows, so that no unit and no outlier counts."""

from collections.abc import Sequence

import numpy as np

from encoders.profiles.rows import Row

QUANTILES = 128
FOLDED_COLUMNS = 1024


def value_table(rows: Sequence[Row]) -> np.ndarray:
    """(rows, columns). Counts are folded into few columns, as shares."""
    table = []
    for row in rows:
        if row.columns is None:
            table.append(row.values)
        else:
            folded = np.bincount(row.columns % FOLDED_COLUMNS, row.values, FOLDED_COLUMNS)
            table.append(folded / max(folded.sum(), 1))
    return np.array(table, np.float32)


def quantiles(values: np.ndarray) -> np.ndarray:
    """(columns, QUANTILES) of the values that are known; 0 where none is."""
    known = (~np.isnan(values)).sum(0)
    places = (known[:, None] * (np.arange(QUANTILES) + 0.5) / QUANTILES).astype(int)
    return np.nan_to_num(np.take_along_axis(np.sort(values.T), places, 1))


def ranked(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """From -0.5 to 0.5 on a `scale` of quantiles. Ties share a rank, and NaN is the middle one."""
    ranks = np.array(
        [
            own.searchsorted(column, "left") + own.searchsorted(column, "right")
            for own, column in zip(scale, values.T, strict=True)
        ],
        np.float32,
    ).T
    return np.where(np.isnan(values), 0, ranks / (2 * scale.shape[1]) - 0.5)
