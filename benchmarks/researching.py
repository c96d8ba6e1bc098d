"""How well swapped labels are found, and how well and how fast like files are."""

import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas

import groovetree
from encoders.midi import write_midi
from tune.report.reasons import SUSPECTS_FILE

SWAPPED_SHARE, SWAPS = 0.05, 3
SEARCHED_FILES = 10_000


def swapped_labels(data: Path) -> Iterator[str]:
    """`data` is a zip with a labels.csv. `compare` gets only the two models that it starts from."""
    for seed in range(SWAPS):
        with tempfile.TemporaryDirectory() as scratch:
            folder, random = Path(scratch, "data"), np.random.default_rng(seed)
            table = _unpacked(data, folder)
            rows = random.choice(len(table), round(SWAPPED_SHARE * len(table)), replace=False)
            classes = sorted(set(table["label"]))
            for row in rows:
                others = [name for name in classes if name != table["label"][row]]
                table.loc[row, "label"] = random.choice(others)
            table.to_csv(folder / "labels.csv", index=False)
            results = groovetree.run_study(
                "compare", folder, out=Path(scratch, "out"), minutes=0.01
            )
            suspects = pandas.read_csv(Path(results["report"]).with_name(SUSPECTS_FILE))
            found = suspects["file"][: len(rows)].isin(table["file"][rows]).sum()
            yield f"{data.stem}: {found} of {len(rows)} swaps are among as many top suspects"


def likeness(data: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "data")
        table = _unpacked(data, folder).set_index("file")
        table.index = [str(folder / file) for file in table.index]
        scores = []
        for file, own in table.iterrows():
            found = table.loc[[other["file"] for other in groovetree.similar(file, folder)]]
            hits = (found["label"] == own["label"])[found["group"] != own["group"]].to_numpy()
            precision = hits.cumsum() / np.arange(1, len(hits) + 1)
            scores.append((hits[0], precision[hits].mean()))
        for name, rows in (("all", slice(None)), ("test", (table["split"] == "test").to_numpy())):
            nearest, mean = np.array(scores)[rows].mean(0)
            yield f"{data.stem}, {name} files: nearest {nearest:.3f}, average precision {mean:.3f}"


def search_times(data: Path) -> Iterator[str]:
    """Of the whole command, among transposed and delayed copies of the corpus's files."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, many = Path(scratch, "data"), Path(scratch, "many")
        files = _unpacked(data, folder)["file"]
        tracks = [groovetree.read(folder / file, instrument="all") for file in files]
        many.mkdir()
        for number in range(SEARCHED_FILES):
            copy, notes = number // len(tracks), tracks[number % len(tracks)]
            moved = {
                "pitch": notes.pitch + copy % 6,
                "onset_beats": notes.onset_beats + 12 * (copy // 6),
            }
            write_midi(notes.changed(**moved), many / f"{number}.mid")
        command = [sys.executable, "-m", "groovetree", "similar", str(folder / files[0])]
        own_cache = os.environ | {"GROOVETREE_CACHE": scratch}
        for search in ("first", "second", "third"):
            started = time.perf_counter()
            subprocess.run(
                [*command, "--among", str(many)], capture_output=True, env=own_cache, check=True
            )
            seconds = time.perf_counter() - started
            yield f"{search} search of {SEARCHED_FILES:,} files: {seconds:.1f} s"


def _unpacked(data: Path, folder: Path) -> pandas.DataFrame:
    with zipfile.ZipFile(data) as archive:
        archive.extractall(folder)
    return pandas.read_csv(folder / "labels.csv", dtype=str)
