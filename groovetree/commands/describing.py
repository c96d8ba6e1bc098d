"""Files as numbers: `features`, `embed` and `similar`."""

import json
import math
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from encoders.errors import InputError, UsageError
from groovetree import api
from groovetree.commands.options import (
    AnyInstrument,
    Count,
    Format,
    Out,
    Plugins,
    Track,
    VectorModel,
)
from tune.plain_text import aligned, csv_text
from tune.terminal import note, note_skipped

if TYPE_CHECKING:
    from encoders.settings import Instrument
    from groovetree.describing.embedding import Embedder

LISTED = 10


def features(*files: Path, instrument: AnyInstrument = None, track: Track = None) -> int:
    """Print named statistics of each file as CSV: pitch, harmony, rhythm, dynamics and more.

    Parameters
    ----------
    files
        MIDI or MusicXML files, or folders of them.
    """
    from groovetree.describing.statistics_table import statistics_of_each

    return _print_rows(statistics_of_each(_given(files), instrument, track))


def embed(
    *files: Path,
    model: VectorModel = None,
    instrument: AnyInstrument = None,
    track: Track = None,
    plugin: Plugins = None,
    out: Out = Path("mlruns"),
) -> int:
    """Print a vector for each file as CSV.

    Parameters
    ----------
    files
        MIDI or MusicXML files, or folders of them.
    """
    return _print_rows(
        own if isinstance(own, InputError) else (own[0], _numbered(own[1].tolist()))
        for own in _embedder(model, instrument, plugin, out).of_each(_given(files), track)
    )


def similar(
    file: Path,
    /,
    *,
    among: Path,
    top: Count | None = None,
    format: Format = "table",
    model: VectorModel = None,
    instrument: AnyInstrument = None,
    track: Track = None,
    plugin: Plugins = None,
    out: Out = Path("mlruns"),
) -> int:
    """List the files that are most like one, from the most alike.

    Parameters
    ----------
    file
        A MIDI or MusicXML file.
    among
        The folder or zip to search.
    top
        How many to list. By default ten in a table, and all in CSV or JSON.
    """
    from groovetree.describing.similarity import most_similar

    embedder = _embedder(model, instrument, plugin, out)
    found, skipped = most_similar(file, among, embedder, track)
    note_skipped(skipped, "they can't be read")
    rows = list(islice(found.items(), top or (LISTED if format == "table" else None)))
    if format == "json":
        print(json.dumps([{"file": name, "similarity": own} for name, own in rows], indent=1))
    elif format == "csv":
        print(csv_text([("file", "similarity"), *rows]), end="")
    else:
        print(aligned([("file", "similarity"), *((name, f"{own:.2f}") for name, own in rows)]))
    return int(bool(skipped))


def _given(files: tuple[Path, ...]) -> tuple[Path, ...]:
    if not files:
        raise UsageError("name the files or folders to describe")
    return files


def _embedder(
    model: str | None, instrument: Instrument | None, plugins: list[str] | None, out: Path
) -> Embedder:
    from groovetree.describing.embedding import Embedder

    loaded = api.load_model(model, out=out, plugins=plugins or ()) if model else None
    return Embedder(loaded, instrument)


def _numbered(vector: list[float]) -> dict[str, float]:
    return {str(number): float(f"{value:.6g}") for number, value in enumerate(vector)}


def _print_rows(rows: Iterable[tuple[str, dict[str, float]] | InputError]) -> int:
    """As they come. Returns the exit status."""
    status, has_header = 0, False
    for found in rows:
        if isinstance(found, InputError):
            note(f"error: {found}")
            status = 1
            continue
        name, values = found
        row = [name, *("" if math.isnan(value) else value for value in values.values())]
        print(csv_text([row] if has_header else [["file", *values], row]), end="")
        has_header = True
    return status
