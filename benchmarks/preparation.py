"""From files to encoded tracks: against pretty_midi, and with ten times the data."""

import io
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace

from pretty_midi import PrettyMIDI

from datamodules.corpus import Corpus
from datamodules.folder import folder_holding
from datamodules.groove import TABLE
from datamodules.settings import DataSettings
from datamodules.sources import groove_path, load_corpus
from datamodules.window_datamodule import WindowDataModule, encode_corpus


def reading(data: str | None) -> Iterator[str]:
    corpus = load_corpus(data)
    with folder_holding(TABLE, groove_path(data)) as folder:
        files = [folder / track.name for track in corpus.tracks]
        peer = seconds(lambda: [PrettyMIDI(io.BytesIO(file.read_bytes())) for file in files], 2)
    ours = seconds(lambda: encode_corpus(load_corpus(data), DataSettings()))
    yield (
        f"reading and encoding {len(files)} tracks as lrt_tbpe: {ours:.2f} s; "
        f"pretty_midi only loading them: {peer:.2f} s, ratio {peer / ours:.1f}"
    )


def scaling(data: str | None) -> Iterator[str]:
    def prepare(copies: int) -> WindowDataModule:
        tracks = [
            replace(track, name=f"{copy}/{track.name}")
            for copy in range(copies)
            for track in load_corpus(data).tracks
        ]
        return WindowDataModule(Corpus("copies", tuple(tracks)), DataSettings())

    times = [seconds(lambda copies=copies: prepare(copies), 2) for copies in (1, 10)]  # type: ignore[misc]
    peaks = []
    for copies in (1, 10):
        tracemalloc.start()
        prepare(copies)
        peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
        tracemalloc.stop()
    yield (
        f"preparing ten times the data: {times[0]:.2f} to {times[1]:.2f} s "
        f"({times[1] / times[0]:.1f} times), peak {peaks[0]:.0f} to {peaks[1]:.0f} MB "
        f"({peaks[1] / peaks[0]:.1f} times)"
    )


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of a few runs, which leaves out compiling and cold file caches."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
