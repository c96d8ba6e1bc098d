"""The Groove MIDI Dataset (Gillick et al. 2019, CC BY 4.0), with its official split.

The selection is the paper's: beats, not fills, in 4/4, whose primary style is one of four.
"""

import re
from pathlib import Path

from datamodules.corpus import SPLITS, Corpus, Track
from datamodules.folder import Folder, folder_holding, open_file
from datamodules.folds import balanced_folds
from datamodules.label_table import MAX_TABLE_BYTES, read_table
from encoders.errors import InputError, naming
from encoders.midi import read_midi_stream

STYLES = ("funk", "jazz", "latin", "rock")
TABLE = "info.csv"
COLUMNS = (
    *("style", "beat_type", "time_signature", "midi_filename", "split"),
    *("drummer", "session", "bpm", "duration"),
)
# Four folds of similar size. Every other drummer is in the last.
DRUMMER_FOLDS = {"drummer1": 0, "drummer7": 1, "drummer3": 2, "drummer8": 2}


def read_groove(path: Path, name: str = "", caveat: str = "") -> Corpus:
    """Read a folder or zip that is laid out like Groove. By default it goes by its own name."""
    with naming(path), folder_holding(TABLE, path) as folder:
        with naming(TABLE), open_file(folder, TABLE) as stream:
            rows = _select(read_table(stream.read(MAX_TABLE_BYTES + 1), COLUMNS))
            caveat = caveat or _leak(rows)
            folds = _folds({file: row for file, row in rows.items() if row["split"] != "test"})
        tracks = (_track(folder, file, rows[file], folds.get(file, {})) for file in sorted(rows))
        return Corpus(name or path.resolve().stem, tuple(tracks), caveat)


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


def _take(row: dict[str, str]) -> tuple[str, str, float]:
    """What the takes of one groove have in common."""
    return row["session"], row["style"], _number(row, "bpm")


def _leak(rows: dict[str, dict[str, str]]) -> str:
    trained = {_take(row) for row in rows.values() if row["split"] == "train"}
    leaks = [_take(row) in trained for row in rows.values() if row["split"] == "test"]
    return any(leaks) * (
        f"The split leaks: {sum(leaks)} of its {len(leaks)} test tracks have another take of the "
        "same groove in train. Choose models by the folds."
    )


def _folds(rows: dict[str, dict[str, str]]) -> dict[str, dict[str, int]]:
    takes = [_take(row) for row in rows.values()]
    seconds = [_number(row, "duration") for row in rows.values()]
    by_take = balanced_folds(takes, [_style(row) for row in rows.values()], seconds)
    return {
        file: {"take": take, "drummer": DRUMMER_FOLDS.get(row["drummer"], 3)}
        for (file, row), take in zip(rows.items(), by_take, strict=True)
    }


def _number(row: dict[str, str], column: str) -> float:
    if not re.fullmatch(r"\d+([.,]\d+)?(e[-+]?\d\d?)?", row[column]):
        raise InputError(
            f"the {column} of {row['midi_filename']} is '{row[column]}'; write a plain number"
        )
    return float(row[column].replace(",", "."))


def _track(folder: Folder, file: str, row: dict[str, str], folds: dict[str, int]) -> Track:
    with naming(file), open_file(folder, file) as stream:
        return Track(file, _style(row), row["split"], read_midi_stream(stream), folds)
