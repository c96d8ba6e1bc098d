"""Every encoder on short and on ten-minute tracks, and every encoder with every network."""

import multiprocessing
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import batched, product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import symusic
from pretty_midi import PrettyMIDI

from benchmarks.preparation import seconds
from benchmarks.track_lengths import corpora
from benchmarks.training import run_baseline
from datamodules.sources import load_corpus
from datamodules.window_datamodule import WindowDataModule
from encoders.encoder import Encoder
from encoders.reading.reader import parse_notes
from encoders.registry import ENCODERS, make_encoder
from encoders.representations.note_tuple import NoteTuple
from encoders.representations.piano_roll import PianoRoll
from encoders.representations.tokens import Tokens
from encoders.settings import EncoderSettings
from lightning_modules.fit import fit
from lightning_modules.networks.network import BODIES, Network, bucket_size_of
from lightning_modules.settings import RunSettings
from tune.execution.machine import default_worker_count
from tune.execution.pool import WORKER_ENVIRONMENT

# One size for all, at which the slowest stock pair still takes only seconds a step.
SIZE = {"bars": 4, "layers": 2, "width": 64, "pooling": "last", "batch_size": 128}
SECONDS, WARM_UP_STEPS = 3, 2


def encoders(data: str | None) -> Iterator[str]:
    for length, folder in corpora(data):
        files = sorted(folder.glob("train_*.mid"))
        yield f"from file to steps, {len(files)} {length} tracks:"
        for name in ENCODERS:
            encoder = make_encoder(EncoderSettings(encoder=name))
            peer_name, peer = _peer(encoder)
            ours = seconds(partial(_each, files, partial(_encode, encoder)))
            theirs = seconds(partial(_each, files, peer))
            yield f"  {name:11}{ours:7.3f} s; {peer_name} {theirs:.3f} s, ratio {theirs / ours:.1f}"


def pairs(data: str | None) -> Iterator[str]:
    for some in batched(ENCODERS, 4, strict=False):  # in turns, as a machine's speed drifts
        yield from _time_pairs(data, product(some, BODIES), "last")


def mean_pairs(data: str | None) -> Iterator[str]:
    """With mean pooling no step can be skipped. These have the least padding to save, too."""
    cells = product(["performance", "beat_grid", "note_tuple"], ["lstm", "gru", "mlstm", "conv"])
    return _time_pairs(data, cells, "mean")


def _time_pairs(data: str | None, names: Iterable[tuple[str, str]], pooling: str) -> Iterator[str]:
    """Training alone, in float32. Both sides are timed after their first steps, on every core."""
    workers, spawn = default_worker_count(), multiprocessing.get_context("spawn")
    models = [SIZE | {"encoder": e, "network": n, "pooling": pooling} for e, n in names]
    with patch.dict(os.environ, WORKER_ENVIRONMENT), ProcessPoolExecutor(workers, spawn) as pool:
        speeds = [sum(pool.map(partial(_our_speed, data), [own] * workers)) for own in models]
    for model, ours, stock in zip(models, speeds, run_baseline(data, models, SECONDS), strict=True):
        name, theirs = f"{model['encoder']} {model['network']}", stock["windows_per_second"]
        yield f"{name:25}{ours:7,.0f} windows/s; stock {theirs:,.0f}, ratio {ours / theirs:.1f}"


def _our_speed(data: str | None, model: dict[str, Any]) -> float:
    settings = RunSettings(
        **model, precision="float32", steps=10**6, class_balance=0, track_balance=0
    )
    windows = WindowDataModule(
        load_corpus(data), settings, bucket_size=bucket_size_of(settings.network)
    )
    times: list[float] = []

    def on_step(share_done: float) -> None:
        times.append(time.perf_counter())
        if len(times) > 2 * WARM_UP_STEPS and times[-1] > times[WARM_UP_STEPS] + SECONDS:
            raise TimeoutError

    with suppress(TimeoutError):
        fit(Network(windows.spec, settings, windows.target), windows, settings, on_step, blind=True)
    return (
        settings.batch_size * (len(times) - 1 - WARM_UP_STEPS) / (times[-1] - times[WARM_UP_STEPS])
    )


def _each(files: list[Path], work: Callable[[Path], object]) -> None:
    for file in files:
        work(file)


def _encode(encoder: Encoder, file: Path) -> object:
    return encoder.encode(parse_notes(file.read_bytes(), file.name, "drums"))


def _peer(encoder: Encoder) -> tuple[str, Callable[[Path], object]]:
    if isinstance(encoder, PianoRoll):
        return "pretty_midi", partial(_pretty_roll, encoder.frames_per_second)
    if isinstance(encoder, NoteTuple):
        return "pretty_midi", _pretty_tuples
    if isinstance(encoder, Tokens):
        return "MidiTok alone", lambda file: encoder.tokenizer.encode(symusic.Score(file))
    return "pretty_midi only loading", lambda file: PrettyMIDI(str(file))


def _pretty_roll(frames_per_second: int, file: Path) -> object:
    [drums] = PrettyMIDI(str(file)).instruments
    drums.is_drum = False  # or the roll is all zeros
    return drums.get_piano_roll(frames_per_second)


def _pretty_tuples(file: Path) -> object:
    [drums] = PrettyMIDI(str(file)).instruments
    rows = np.array(sorted((n.start, n.pitch, n.velocity, n.duration) for n in drums.notes))
    return np.c_[rows[:, 1:], np.diff(rows[:, 0], prepend=0)]
