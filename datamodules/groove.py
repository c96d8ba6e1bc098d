"""The Groove MIDI Dataset (Gillick et al. 2019, CC BY 4.0), with its official split.

The selection is the paper's: beats, not fills, in 4/4, whose primary style is one of four.
"""

import re
from pathlib import Path

from datamodules.corpus import SPLITS, Corpus, Track
from datamodules.folder import Folder, folder_holding, open_file
from datamodules.label_table import MAX_TABLE_BYTES, read_table
from encoders.errors import InputError, naming
from encoders.midi import read_midi_stream

STYLES = ("funk", "jazz", "latin", "rock")
TABLE = "info.csv"
COLUMNS = ("style", "beat_type", "time_signature", "midi_filename", "split")


def read_groove(path: Path, name: str = "Groove") -> Corpus:
    """Read a folder or zip that is laid out like Groove."""
    with naming(path), folder_holding(TABLE, path) as folder:
        with naming(TABLE), open_file(folder, TABLE) as stream:
            rows = _select(read_table(stream.read(MAX_TABLE_BYTES + 1), COLUMNS))
        return Corpus(name, tuple(_track(folder, file, rows[file]) for file in sorted(rows)))


def _select(table: list[tuple[int, dict[str, str]]]) -> dict[str, dict[str, str]]:
    """The selected rows by file name, in lower case."""
    selected: dict[str, dict[str, str]] = {}
    for line, cells in table:
        row = {column: cell.lower() for column, cell in cells.items()}
        file = cells["midi_filename"].replace("\\", "/").removeprefix("./")
        with naming(f"line {line}"):
            if not _is_selected(row):
                continue
            if row["split"] not in SPLITS:
                raise InputError(f"the split is '{row['split']}'; use {', '.join(SPLITS)}")
            if selected.setdefault(file, row) != row:
                raise InputError(f"{file} is listed before with other values; remove one row")
    if not selected:
        raise InputError(f"no row is a 4-4 beat in {', '.join(STYLES)}; use Groove's own table")
    return selected


def _is_selected(row: dict[str, str]) -> bool:
    metre = re.fullmatch(r"([1-9]\d?) ?[-/] ?(1|2|4|8|16|32)", row["time_signature"])
    if not metre:
        raise InputError(
            f"the time_signature '{row['time_signature']}' is not a metre such as 4-4 "
            "(spreadsheets turn those into dates); restore the original table"
        )
    if row["beat_type"] not in ("beat", "fill"):
        raise InputError(f"the beat_type is '{row['beat_type']}'; use beat or fill")
    return row["beat_type"] == "beat" and metre.groups() == ("4", "4") and _style(row) in STYLES


def _style(row: dict[str, str]) -> str:
    return row["style"].split("/")[0].strip()


def _track(folder: Folder, file: str, row: dict[str, str]) -> Track:
    with naming(file), open_file(folder, file) as stream:
        return Track(file, _style(row), row["split"], read_midi_stream(stream))
