"""A corpus with a folder per class, perhaps with a folder per split above or below it."""

import re
import unicodedata
from collections import defaultdict

from datamodules.loading.folder import TABLE_SUFFIXES, Folder
from datamodules.loading.listing import NO_COLUMN, SPLIT_NAMES, Columns, LabelledFile, Listing
from encoders.errors import InputError, UsageError
from encoders.reading.reader import is_music


def list_class_folders(folder: Folder, columns: Columns) -> Listing:
    if any(name.lower() != NO_COLUMN for name in columns.named):
        raise UsageError("it has no label table, so no column can be named; add a labels.csv")
    paths = {name: name.split("/")[:-1] for name in sorted(filter(is_music, folder.names))}
    if not any(paths.values()):
        found = "its files are in no class folders" if paths else "it has no MIDI or MusicXML files"
        raise InputError(f"{found}; give each class a folder, or add a labels.csv with file,label")
    labelled, skipped, inner = [], {}, defaultdict(set)
    for name, folders in paths.items():
        splits = [] if columns.split else list(filter(None, map(_split_of, folders)))
        if classes := [unicodedata.normalize("NFC", f) for f in folders if not _split_of(f)]:
            labelled.append(LabelledFile(name, classes[0], *splits[:1]))
            inner[classes[0]].update(classes[1:2])
        else:
            skipped[name] = "it is in no class folder"
    remarks = ["The labels are the folders' names."]
    if len(inner) > 1 and len(shared := set.intersection(*inner.values())) > 1:
        remarks.append(
            f"Each class has the subfolders {', '.join(sorted(shared)[:3])}. If those are the "
            "classes, move them to the top."
        )
    if tables := sorted(n for n in folder.names if n.lower().endswith((*TABLE_SUFFIXES, ".xlsx"))):
        remarks.append(f"{tables[0]} is not used. If it has the labels, give its path, as CSV.")
    return Listing(labelled, skipped, tuple(remarks), target=columns.target or "class")


def _split_of(folder_name: str) -> str:
    return SPLIT_NAMES.get(re.sub(r"[-_ ]?(set|data|split|files)$", "", folder_name.lower()), "")
