"""From files to encoded tracks: against pretty_midi, and with ten times the data."""

import io
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

from pretty_midi import PrettyMIDI

import groovetree
from datamodules.corpus import Corpus
from datamodules.loading.folder import open_folder
from datamodules.settings import DataSettings
from datamodules.sources import groove_path, load_corpus
from datamodules.window_datamodule import WindowDataModule, encode_corpus
from encoders.reading.reader import MAX_FILE_BYTES


def reading(data: str | None) -> Iterator[str]:
    corpus = load_corpus(data)
    with open_folder(groove_path(data)) as opened:
        files = [opened.without_wrapping().read(t.name, MAX_FILE_BYTES) for t in corpus.tracks]
    peer = seconds(lambda: [PrettyMIDI(io.BytesIO(file)) for file in files], 2)
    ours = seconds(lambda: encode_corpus(load_corpus(data), DataSettings()))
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


def scaling(data: str | None) -> Iterator[str]:
    """Each size in fresh processes, as in a study: a warm heap would favour the small one."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = (min(pool.map(_prepare, [data] * 3, [copies] * 3)) for copies in (1, 10))
    yield (
        f"preparing ten times the data: {small[0]:.2f} to {large[0]:.2f} s "
        f"({large[0] / small[0]:.1f} times), peak {small[1]:.0f} to {large[1]:.0f} MB "
        f"({large[1] / small[1]:.1f} times)"
    )


def _prepare(data: str | None, copies: int) -> tuple[float, float]:
    """Seconds, and the peak of allocated megabytes."""

    def prepare() -> WindowDataModule:
        tracks = [
            replace(track, name=f"{copy}/{track.name}")
            for copy in range(copies)
            for track in load_corpus(data).tracks
        ]
        return WindowDataModule(Corpus("copies", tuple(tracks)), DataSettings())

    encode_corpus(load_corpus("demo"), DataSettings())  # loads the compiled parser
    taken = seconds(prepare, 1)
    tracemalloc.start()
    prepare()
    return taken, tracemalloc.get_traced_memory()[1] / 1e6


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of a few runs, which leaves out compiling and cold file caches."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
