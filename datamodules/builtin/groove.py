"""The Groove MIDI Dataset (Gillick et al. 2019, CC BY 4.0), with its official split.

The selection is the paper's: beats, not fills, in 4/4, whose primary style is one of four.
"""

import re
from pathlib import Path

from datamodules.corpus import SPLITS, Corpus, Track, reading_remarks
from datamodules.loading.folder import Folder
from datamodules.loading.label_table import Table
from datamodules.loading.listing import Columns
from datamodules.loading.notes_cache import read_files
from datamodules.loading.options import ReadingOptions
from datamodules.splitting.folds import FOLD_COUNT, balanced_folds
from datamodules.targets.spellings import find_spellings, spelling_remarks
from encoders.errors import InputError, naming

STYLES = ("funk", "jazz", "latin", "rock")
OTHER = "other"
# Afro-Cuban, punk and pop are left out, as they are too near latin and rock to be called another.
OTHER_STYLES = (
    *("afrobeat", "blues", "country", "dance", "gospel", "highlife", "hiphop"),
    *("middleeastern", "neworleans", "reggae", "soul"),
)
TABLE = "info.csv"
COLUMNS = (
    *("style", "beat_type", "time_signature", "midi_filename", "split"),
    *("drummer", "session", "bpm", "duration"),
)
# Four folds of similar size. Every other drummer is in the last.
DRUMMER_FOLDS = {"drummer1": 0, "drummer7": 1, "drummer3": 2, "drummer8": 2}


def is_grooves_table(table: Table) -> bool:
    return {"midi_filename", "beat_type", "drummer"} <= set(table.header)


def papers_corpus(
    table: Table, folder: Folder, name: str, source: Path | None, options: ReadingOptions
) -> Corpus:
    """Every selected file must be readable, or scores could not be compared with the paper's."""
    if not (rows := _select(table, STYLES)):
        raise InputError(f"no row is a 4-4 beat in {', '.join(STYLES)}; use Groove's own table")
    folds = _folds({file: row for file, row in rows.items() if row["split"] != "test"})
    others = _select(table, OTHER_STYLES) if options.other_styles else {}
    others = {file: row for file, row in others.items() if row["split"] == "train"}
    # They share no take with the four styles, so they get a fold that is never held out.
    for file, row in others.items():
        folds[file] = {"take": FOLD_COUNT, "drummer": DRUMMER_FOLDS.get(row["drummer"], 3)}
    listed = dict(sorted(rows.items())) | others
    found, tracks = read_files(folder, list(listed), "drums", source, options.interpretation), []
    for (file, row), notes in zip(listed.items(), found.each, strict=True):
        if isinstance(notes, str):
            raise InputError(f"{file}: {notes}")
        tracks.append(
            Track(
                file,
                OTHER if file in others else _style(row),
                row["split"],
                notes,
                folds.get(file, {}),
                source=row["drummer"],
                cluster=" ".join(map(str, _take(row))),
                is_scored=file not in others,
                file_key=found.keys[file],
            )
        )
    written = find_spellings(map(_primary, table.column("style")))
    spellings = {style.lower(): own for style, own in written.items() if style.lower() in STYLES}
    return Corpus(
        name,
        tuple(tracks),
        _leak(rows),
        remarks=(*spelling_remarks(spellings), *reading_remarks(tracks)),
        spellings=spellings,
        files_from_cache=found.from_cache,
        cache_entry=found.entry,
    )


def for_other_labels(table: Table, columns: Columns) -> tuple[Table, Columns]:
    """For all of Groove's files: `style` is the primary style, and the groups are the takes.

    As tags, `style` has every part of a mixed style that is some track's primary one.
    """
    rows = _records(table)
    written = {name: table.column(name) for name in rows[0][1]}
    written["full_style"] = written["style"]
    written["style"] = list(map(_primary, written["style"]))
    if columns.target == "tags":
        styles, parts = set(written["style"]), [own.split("/") for own in written["full_style"]]
        written["style"] = ["|".join(part for part in own if part in styles) for own in parts]
        written["full_style"] = list(map("|".join, parts))
    written["group"] = [" ".join(map(str, _take(row))) for _, row in rows]
    body = [(line, [cells[n] for cells in written.values()]) for n, (line, _) in enumerate(rows)]
    return Table(list(written), body), columns.model_copy(
        update={"label": columns.label or "style"}
    )


def _records(table: Table) -> list[tuple[int, dict[str, str]]]:
    """Each row with its line number, in lower case but for the file's name."""
    if missing := [column for column in COLUMNS if column not in table.header]:
        raise InputError(f"no header row names {', '.join(missing)}; restore the table's header")
    if not table.rows:
        raise InputError("it has no rows; use Groove's own table")
    columns = {name: table.column(name) for name in table.header if name}
    records = []
    for place, (line, _) in enumerate(table.rows):
        row = {name: cells[place].lower() for name, cells in columns.items()}
        if empty := [column for column in COLUMNS if not row[column]]:
            raise InputError(f"line {line} has no {empty[0]}; fill it in or remove the line")
        records.append((line, row | {"midi_filename": columns["midi_filename"][place]}))
    return records


def _select(table: Table, styles: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """The selected rows by file name."""
    selected: dict[str, dict[str, str]] = {}
    for line, row in _records(table):
        file = row["midi_filename"].replace("\\", "/").removeprefix("./")
        with naming(f"line {line}"):
            if not _is_selected(row, styles):
                continue
            if row["split"] not in SPLITS:
                raise InputError(f"the split is '{row['split']}'; use {', '.join(SPLITS)}")
            if selected.setdefault(file, row) != row:
                raise InputError(f"{file} is listed before with other values; remove one row")
    return selected


def _is_selected(row: dict[str, str], styles: tuple[str, ...]) -> bool:
    metre = re.fullmatch(r"([1-9]\d?) ?[-/] ?(1|2|4|8|16|32)", row["time_signature"])
    if not metre:
        raise InputError(
            f"the time_signature '{row['time_signature']}' is not a metre such as 4-4 "
            "(spreadsheets turn those into dates); restore the original table"
        )
    if row["beat_type"] not in ("beat", "fill"):
        raise InputError(f"the beat_type is '{row['beat_type']}'; use beat or fill")
    return row["beat_type"] == "beat" and metre.groups() == ("4", "4") and _style(row) in styles


def _style(row: dict[str, str]) -> str:
    return _primary(row["style"])


def _primary(style: str) -> str:
    return style.split("/")[0].strip()


def _take(row: dict[str, str]) -> tuple[str, str, float]:
    """What the takes of one groove have in common."""
    return row["session"], row["style"], _number(row, "bpm")


def _leak(rows: dict[str, dict[str, str]]) -> str:
    trained = {_take(row) for row in rows.values() if row["split"] == "train"}
    leaks = [_take(row) in trained for row in rows.values() if row["split"] == "test"]
    if not any(leaks):
        return ""
    return (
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
