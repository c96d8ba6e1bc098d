"""Label tables as spreadsheets save them: any common separator, letter case, padding or title."""

import csv
import io
from collections.abc import Sequence

from charset_normalizer import from_bytes

from encoders.errors import InputError

MAX_TABLE_BYTES = 64 * 2**20
_SEPARATORS = ",;\t|"


def read_table(content: bytes, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row under the header that names `columns`, with its line number."""
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(f"larger than the limit of {MAX_TABLE_BYTES >> 20} MB")
    text = str(from_bytes(content).best() or "")
    nearest: set[str] = set()
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        for index, (_, cells) in enumerate(rows):
            header = _names(cells)
            if set(columns) <= set(header):
                return _records(rows[index + 1 :], header, columns)
            nearest = max(nearest, set(columns) & set(header), key=len)
    missing = ", ".join(column for column in columns if column not in nearest)
    raise InputError(f"no header row names {missing}; restore the table's header")


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; save the table as CSV") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _names(cells: list[str]) -> list[str]:
    return [cell.lower().replace(" ", "_").replace("-", "_") for cell in cells]


def _records(
    rows: list[tuple[int, list[str]]], header: list[str], columns: Sequence[str]
) -> list[tuple[int, dict[str, str]]]:
    for column in columns:
        if header.count(column) > 1:
            raise InputError(f"two columns are named {column}; remove one")
    records = []
    for line, cells in rows:
        if _names(cells) == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(f"line {line} has more cells than the header; check its separators")
        record = dict(zip(header, cells, strict=False))
        if empty := [column for column in columns if not record.get(column)]:
            raise InputError(f"line {line} has no {empty[0]}; fill it in or remove the line")
        records.append((line, {column: record[column] for column in columns}))
    return records
