"""Label tables as spreadsheets save them: any common separator, letter case, padding or title."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from encoders.errors import InputError
from encoders.text import decode

MAX_TABLE_BYTES = 64 * 2**20
_SEPARATORS = ",;\t|"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\0"))


@dataclass(frozen=True)
class Table:
    header: list[str]
    """In lower case, with underscores for spaces and hyphens."""
    rows: list[tuple[int, list[str]]]
    """Each with its line number."""

    def column(self, name: str) -> list[str]:
        if self.header.count(name) > 1:
            raise InputError(f"two columns are named {name}; remove one")
        place = self.header.index(name)
        cells = [row[place] if place < len(row) else "" for _, row in self.rows]
        for (line, _), cell in zip(self.rows, cells, strict=True):
            if "\n" in cell:
                raise InputError(f"the {name} on line {line} spans lines; check for a stray quote")
        return cells


def column_name(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


def read_table(content: bytes, known: Sequence[str], second: str = "label") -> Table:
    """The rows under the first header that has one of the `known` names, and another column."""
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(f"larger than the limit of {MAX_TABLE_BYTES >> 20} MB")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("it is a spreadsheet's own format; save it as CSV")
    decoded = decode(content)
    if decoded is None:
        raise InputError("its text encoding is unknown; save it as CSV in UTF-8")
    text = unicodedata.normalize("NFC", decoded).translate(_INVISIBLE)
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        for index, (_, cells) in enumerate(rows):
            if sum(map(bool, cells)) > 1 and set(header := list(map(column_name, cells))) & set(
                known
            ):
                return Table(header, _body(rows[index + 1 :], header))
    raise InputError(f"no header row has a {known[0]} column; add one such as {known[0]},{second}")


def write_table(rows: list[dict[str, object]], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; save the table as CSV") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _body(rows: list[tuple[int, list[str]]], header: list[str]) -> list[tuple[int, list[str]]]:
    width = max(place for place, name in enumerate(header, 1) if name)
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(f"line {line} has more cells than the header; check its separators")
    return [(line, cells) for line, cells in rows if list(map(column_name, cells)) != header]
