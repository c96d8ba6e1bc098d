"""Where a study's corpus comes from: `--data`, `$GROOVETREE_DATA`, or a download."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pooch
from filelock import FileLock

from datamodules.builtin.demo_grooves import write_demo_grooves
from datamodules.builtin.demo_melodies import write_demo_melodies
from datamodules.cache import cache_folder
from datamodules.collecting import collect
from datamodules.corpus import Collection, Corpus, Track
from datamodules.loading.options import ReadingOptions
from datamodules.loading.vector_table import VectorTable
from datamodules.splitting.splits import split_collection
from encoders.errors import InputError, UsageError, naming
from encoders.reading.reader import check_instrument


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str


GROOVE = Download(
    "https://storage.googleapis.com/magentadata/datasets/groove/groove-v1.0.0-midionly.zip",
    "651cbc524ffb891be1a3e46d89dc82a1cecb09a57c748c7b45b844c4841dcc1e",
)
DEMO_CAVEAT = "The data is generated, so these scores say nothing about real music."
_DEMOS = {"drums": ("grooves", write_demo_grooves), "melodies": ("melodies", write_demo_melodies)}


def load_corpus(data: str | Path | None = None, **options: Any) -> Corpus:
    """Labelled files, split for a study. The options are `ReadingOptions`."""
    collection = load_collection(data, **options)
    with naming(data):
        corpus = collection if isinstance(collection, Corpus) else split_collection(collection)
        corpus.check()
    return corpus


def load_collection(data: str | Path | None, **given: Any) -> Collection:
    """A folder, a zip, a table or `demo`. Generated data is used only when asked for."""
    options = ReadingOptions(**given)
    check_instrument(options.instrument)
    if data == "":
        raise UsageError("the path of the data is empty; give a folder, a zip or a table")
    if data == "demo":
        name, write = _DEMOS[options.task]
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            collection = collect(Path(folder), options, cached=False)
        return replace(collection, name=f"generated demo {name}", caveat=DEMO_CAVEAT)
    if options.task == "melodies" and not data:
        raise UsageError("name labelled melodies with --data, or try --data demo")
    return collect(groove_path(data), options)


def with_vectors(tracks: Sequence[Track], path: str | Path) -> tuple[Track, ...]:
    """Every track needs one, or models would be scored on different tracks."""
    table, attached = VectorTable(path), []
    for track in tracks:
        with naming(track.name):
            attached.append(replace(track, notes=table.attached(track.notes, track.name)))
    return tuple(attached)


def groove_path(data: str | Path | None) -> Path:
    if data := data or os.environ.get("GROOVETREE_DATA"):
        return Path(data).expanduser()
    return fetch(GROOVE, cache_folder())


def fetch(download: Download, cache: Path) -> Path:
    """The file in the cache, downloaded first if it is missing or fails its checksum."""
    name = download.url.rsplit("/", 1)[-1]
    pooch.get_logger().setLevel("WARNING")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{name}.lock"):
            if not (cache / name).exists():
                print(f"Downloading {download.url} into {cache}", file=sys.stderr)
            return Path(pooch.retrieve(download.url, download.sha256, name, cache))
    except OSError as error:
        cause = f"{type(error).__name__}: {error.strerror}" if error.strerror else _summary(error)
    except ValueError:
        cause = "what arrived has the wrong checksum"
    raise InputError(
        f"could not download {download.url} ({cause}); get it another way and pass it with --data, "
        "or try --data demo"
    )


def _summary(error: OSError) -> str:
    response = getattr(error, "response", None)
    return "no connection" if response is None else f"HTTP {response.status_code}"
