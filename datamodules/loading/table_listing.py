"""A corpus whose files are named and labelled by a table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from datamodules.loading.folder import TABLE_SUFFIXES, Folder
from datamodules.loading.label_table import MAX_TABLE_BYTES, Table, column_name, read_table
from datamodules.loading.listing import NO_COLUMN, SPLIT_NAMES, Columns, LabelledFile, Listing
from datamodules.targets.registry import kind_of
from datamodules.targets.spellings import is_missing, plain_label
from encoders.errors import InputError, UsageError
from encoders.reading.reader import is_music

FILE_COLUMNS = (
    *("file", "filename", "file_name", "midi_filename", "midi_file", "path", "filepath"),
    *("file_path", "midi_path", "midi", "files", "name"),
)
LABEL_COLUMNS = ("label", "labels", "class", "target")
LIKELY_LABEL_COLUMNS = ("genre", "style", "category", "composer")
SPLIT_COLUMNS, GROUP_COLUMNS = ("split", "subset"), ("group",)
SOURCE_COLUMNS, FOLD_COLUMNS = ("source", "generator"), ("fold",)
USUAL_TABLES = ("labels", "label", "info", "metadata")

_MONTH = "(jan|janv|feb|févr|mar|mrz|apr|avr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez|déc)"
# Spreadsheets read 3/4 or 4-4 as a date, and save that.
_DATE = re.compile(
    rf"\d\d?(-|/|\. ?){_MONTH}\.?|{_MONTH}[-./]\d+|\d+[-./]\d+[-./]\d\d+( \d+:.*)?|0\d[-./]\d\d\.?"
    r"|\d\d?[^\x00-\x7f]{1,2} ?\d\d?[^\x00-\x7f]{1,2}"  # month and day in East Asia
)


def find_table(folder: Folder, columns: Columns) -> str | None:
    """Beside class folders, only a table that says by its name or its header that it has labels."""
    loose = sorted(name for name in folder.names if "/" not in name)
    usual = [name for name in loose if PurePosixPath(name).stem.lower() in USUAL_TABLES]
    others = [name for name in loose if name.lower().endswith(TABLE_SUFFIXES)]
    class_folders = {
        name.partition("/")[0] for name in folder.names if "/" in name and is_music(name)
    }
    if len(class_folders) > 1 and not columns.label:
        others = [name for name in others if _has_labels(folder, name)]
    tables = (
        [name for name in usual if name.lower().endswith(TABLE_SUFFIXES)]
        or others
        or [name for name in usual if name.lower().startswith("label")]
    )
    if len(tables) > 1:
        raise InputError(f"it has several tables ({', '.join(tables)}); give the path of one")
    return tables[0] if tables else None


def _has_labels(folder: Folder, name: str) -> bool:
    try:
        header = read_table(folder.read(name, MAX_TABLE_BYTES), FILE_COLUMNS).header
    except InputError:
        return False
    return bool(set(header) & {*LABEL_COLUMNS, *LIKELY_LABEL_COLUMNS})


def list_table(table: Table, folder: Folder, columns: Columns) -> Listing:
    file_column = next(name for name in FILE_COLUMNS if name in table.header)
    split_columns = [*SPLIT_COLUMNS, *_columns_of_splits(table)]
    splits = _optional(table, columns.split, split_columns)
    groups = _optional(table, columns.group, GROUP_COLUMNS)
    sources = _optional(table, None, SOURCE_COLUMNS)
    known = {file_column, *split_columns, *GROUP_COLUMNS, *SOURCE_COLUMNS, *FOLD_COLUMNS}
    label_column = _label_column(table, columns.label, known)
    labels = table.column(label_column)
    target = columns.target or kind_of(labels, label_column)
    has_several = target == "tags"
    # Folds belong to a split, so a new split gets new ones.
    is_new = columns.split or columns.group
    unused = [name for name in FOLD_COLUMNS if name not in (label_column, *split_columns)]
    folds = _optional(table, NO_COLUMN if is_new else None, unused)
    files = FileFinder([name for name in folder.names if is_music(name)])
    labelled: dict[str, LabelledFile] = {}
    skipped, mentioned, skipped_labels = {}, set(), []
    rows = zip(
        table.rows, table.column(file_column), labels, splits, groups, sources, folds, strict=True
    )
    for (line, _), written, label, split, group, source, fold in rows:
        if _DATE.fullmatch(label.lower()):
            raise InputError(
                f"the label '{label}' on line {line} is a date, which is what spreadsheets make of "
                "3/4 or 4-4; format the column as text and fill it in again"
            )
        found = files.find(written)
        mentioned.update(found)
        if len(found) != 1:
            cause = (
                f"{len(found)} files have this name" if found else "no such MIDI or MusicXML file"
            )
            skipped[written or f"line {line}"] = f"{cause} (line {line} of the table)"
            if not is_missing(label):
                skipped_labels.append(label)
        elif is_missing(label) and (label or not has_several):
            skipped[found[0]] = f"it has no label (line {line} of the table)"
        elif split and split.lower() not in SPLIT_NAMES:
            raise InputError(
                f"the split on line {line} is '{split}'; use train, validation and test, "
                "or --split none"
            )
        else:
            listed = LabelledFile(
                found[0], label, SPLIT_NAMES.get(split.lower(), ""), group, source, fold
            )
            earlier = labelled.setdefault(listed.file, listed)
            if has_several and earlier is not listed:  # a row for each tag
                both = f"{earlier.label}|{label}" if earlier.label != label else label
                earlier, listed = replace(earlier, label=both), replace(listed, label=both)
                labelled[listed.file] = earlier
            if _meaning(earlier) != _meaning(listed):
                raise InputError(f"line {line} lists {written} again with other values; remove one")
    if not labelled or len(labelled) < len(skipped):
        example = next((f", such as {name}: {why}" for name, why in skipped.items()), "")
        raise InputError(
            f"only {len(labelled)} of its {len(table.rows)} rows have a file and a label{example}; "
            "keep the table beside its files, with paths from there"
        )
    unlisted = dict.fromkeys(sorted(files.names - mentioned), "it is not in the table")
    skipped = {name: reason for name, reason in skipped.items() if name not in labelled}
    remark = f"The labels are the table's column {label_column}."
    in_order = [labelled[file] for file in sorted(labelled)]
    skipped |= unlisted
    return Listing(in_order, skipped, (remark,), tuple(skipped_labels), {}, target, label_column)


def _meaning(listed: LabelledFile) -> tuple[str, ...]:
    return (
        plain_label(listed.label),
        listed.split,
        listed.group.casefold(),
        listed.source.casefold(),
    )


def _columns_of_splits(table: Table) -> list[str]:
    """Those that hold nothing but the names of splits, whatever they are called."""
    return [
        name
        for place, name in enumerate(table.header)
        if (cells := {row[place].lower() for _, row in table.rows if row[place:]} - {""})
        and cells <= SPLIT_NAMES.keys()
    ]


def _label_column(table: Table, wanted: str | None, known: set[str]) -> str:
    if wanted:
        return _named(table, wanted)
    others = [name for name in table.header if name and name not in known]
    for names in (LABEL_COLUMNS, LIKELY_LABEL_COLUMNS, others):
        if len(found := list(dict.fromkeys(name for name in others if name in names))) == 1:
            return found[0]
        if found:
            break
    raise InputError(f"its label column is unclear; name one of {_names(table)} with --label")


def _optional(table: Table, wanted: str | None, usual: Sequence[str]) -> list[str]:
    """A column's cells, or several joined by commas; empty where the table has none."""
    if wanted is None:
        wanted = next((name for name in usual if name in table.header), NO_COLUMN)
    if wanted.lower() == NO_COLUMN:
        return [""] * len(table.rows)
    parts = [table.column(_named(table, name)) for name in wanted.split(",")]
    return [",".join(cells) if any(cells) else "" for cells in zip(*parts, strict=True)]


def _named(table: Table, wanted: str) -> str:
    if column_name(wanted) not in filter(None, table.header):
        raise UsageError(f"it has no column '{wanted}'; use one of {_names(table)}")
    return column_name(wanted)


def _names(table: Table) -> str:
    return ", ".join(filter(None, table.header))


class FileFinder:
    """Matches a path as a table has it, in any case, with or without its folders and suffix."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = set(names)
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._by_tail: dict[str, list[str]] = defaultdict(list)
        for name in sorted(names):
            for form in (name, name.rpartition(".")[0]):
                whole, *tails = _tails(form)
                self._whole[whole].append(name)
                for tail in tails:
                    self._by_tail[tail].append(name)

    def find(self, written: str) -> list[str]:
        if (exact := written.replace("\\", "/")) in self.names:
            return [exact]
        whole, *tails = _tails(written) or [""]
        longer = (self._whole[tail] for tail in tails if tail in self._whole)
        found = self._whole.get(whole) or self._by_tail.get(whole) or next(longer, [])
        # Case settles a tie, as between M3/a.mid and m3/a.mid.
        in_case = [
            n for n in found if _end_alike(n, exact) or _end_alike(n.rpartition(".")[0], exact)
        ]
        return in_case if len(in_case) == 1 else found


def _end_alike(path: str, other: str) -> bool:
    return f"/{path}".endswith(f"/{other}") or f"/{other}".endswith(f"/{path}")


def _tails(path: str) -> list[str]:
    """The path, and then what is left as its folders are taken off."""
    plain = unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
    parts = [part.strip() for part in plain.split("/") if part not in ("", ".")]
    return ["/".join(parts[start:]) for start in range(len(parts))]
