"""A corpus with a folder per class, perhaps inside a folder per split."""

import unicodedata

from datamodules.folder import Folder
from datamodules.listing import NO_COLUMN, SPLIT_NAMES, Columns, Entry, Listing
from encoders.errors import InputError, UsageError
from encoders.reader import is_music


def list_class_folders(folder: Folder, columns: Columns) -> Listing:
    if any(name.lower() != NO_COLUMN for name in columns.model_dump(exclude_none=True).values()):
        raise UsageError("it has no label table, so no column can be named; add a labels.csv")
    paths = {name: name.split("/")[:-1] for name in sorted(filter(is_music, folder.names))}
    if not any(paths.values()):
        found = "its files are in no class folders" if paths else "it has no MIDI or MusicXML files"
        raise InputError(f"{found}; give each class a folder, or add a labels.csv with file,label")
    entries, skipped = [], {}
    for name, folders in paths.items():
        splits = [SPLIT_NAMES[f.lower()] for f in folders[:2] if f.lower() in SPLIT_NAMES]
        classes = [f for f in folders if f.lower() not in SPLIT_NAMES]
        if classes:
            split = splits[0] if splits and not columns.split else ""
            entries.append(Entry(name, unicodedata.normalize("NFC", classes[0]), split))
        else:
            skipped[name] = "it is in no class folder"
    return Listing(entries, skipped)
