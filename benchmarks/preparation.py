"""From files to encoded tracks, against pretty_midi and music21."""

import io
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryDirectory
from unittest.mock import patch

from pretty_midi import PrettyMIDI

import groovetree
from datamodules.batching.encoded_corpus import encode_corpus
from datamodules.loading.folder import open_folder
from datamodules.settings import DataSettings
from datamodules.sources import groove_path, load_corpus
from encoders.reading.reader import MAX_FILE_BYTES


def reading(data: str | None) -> Iterator[str]:
    corpus = load_corpus(data)
    with open_folder(groove_path(data)) as opened:
        files = [opened.without_wrapping().read(t.name, MAX_FILE_BYTES) for t in corpus.tracks]
    peer = seconds(lambda: [PrettyMIDI(io.BytesIO(file)) for file in files], 2)
    ours = seconds(lambda: _without_a_cache(data))
    yield (
        f"reading and encoding {len(files)} tracks as lrt_tbpe: {ours:.2f} s; "
        f"pretty_midi only loading them: {peer:.2f} s, ratio {peer / ours:.1f}"
    )
    paths = sorted(groove_path(data).rglob("*.mid"))
    peer = seconds(lambda: [PrettyMIDI(str(path)) for path in paths], 1)
    ours = seconds(lambda: [groovetree.read(path) for path in paths])
    yield f"{len(paths)} files: {ours:.2f} s; pretty_midi: {peer:.2f} s, ratio {peer / ours:.1f}"


def scores(data: str | None) -> Iterator[str]:
    """Every tenth MusicXML file of the corpus that music21 comes with."""
    import music21

    paths = sorted(music21.corpus.getCorePaths(fileExtensions=("musicxml",)))[::10]
    parse = partial(music21.converter.parse, forceSource=True, storePickle=False)
    peer = sum(seconds(partial(parse, path), 1) for path in paths)
    ours = sum(seconds(partial(groovetree.read, path), 1) for path in paths)
    yield f"{len(paths)} scores: {ours:.2f} s; music21: {peer:.2f} s, ratio {peer / ours:.1f}"


def _without_a_cache(data: str | None) -> None:
    with TemporaryDirectory() as empty, patch.dict(os.environ, GROOVETREE_CACHE=empty):
        encode_corpus(load_corpus(data), DataSettings())


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of a few runs, which leaves out compiling and cold file caches."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
