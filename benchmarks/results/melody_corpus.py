"""The shipped melody model's corpus: the folk melodies, and lead sheets as more human tunes."""

import csv
import zipfile
from pathlib import Path

import groovetree
from datamodules.loading.label_table import write_table
from encoders.midi import write_midi
from encoders.notes import Metre, Notes

HALVED = {"4/4": Metre(2, 4), "2/2": Metre(4, 4), "3/4": Metre(6, 8)}


def write_melody_corpus(folk_zip: Path, lead_sheets: Path, folder: Path) -> Path:
    """Returns the corpus. People are one source, so that folds by generator still exist."""
    with zipfile.ZipFile(folk_zip) as archive:
        archive.extractall(folder)
    [table] = folder.rglob("labels.csv")
    with table.open(newline="", encoding="utf-8") as stream:
        rows: list[dict[str, object]] = [dict(row) for row in csv.DictReader(stream)]
    for number, sheet in enumerate(sorted(lead_sheets.glob("*.mxl"))):
        notes = groovetree.read(sheet, instrument="pitched")
        for name, tune in (("as written", notes), ("halved", in_half_values(notes))):
            if tune:
                write_midi(tune, table.parent / (file := f"lead sheet {number} {name}.mid"))
                rows.append({"file": file, "label": "human", "split": "train"})
    people = [row | {"source": "people"} if row["label"] == "human" else row for row in rows]
    write_table(people, table)
    return table.parent


def in_half_values(notes: Notes) -> Notes | None:
    """As folk songs are written: in eighths, and a waltz's bars in pairs of 6/8."""
    if len(notes.metres) > 1 or not (metre := HALVED.get(str(notes.metres[0]))):
        return None
    delay = -notes.bar_lines_beats[notes.first_full_bar] / 2 % metre.bar_beats
    held = notes.duration_beats / 2
    return notes.changed(
        onset_beats=notes.onset_beats / 2 + delay,
        duration_beats=held,
        sustained_beats=held,
        metres=(metre,),
    )
