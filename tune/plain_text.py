"""Users' text for terminals and spreadsheets, where it must stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """Text on one line, with nothing in it that a terminal would obey."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table under its header. A short row's last cell runs on over the other columns."""
    header, *body = table = [[printable(cell) for cell in row] for row in rows]
    fixed = [row if len(row) == len(header) else row[:-1] for row in table]
    widths = [max(len(row[n]) for row in fixed if n < len(row)) for n in range(len(header))]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in lines)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    return f"'{printable(cell)}" if re.match(r"\s*[-+=@]", cell) else printable(cell)
