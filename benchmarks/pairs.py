"""Every encoder, and every encoder with every network, on short and on ten-minute tracks."""

import statistics
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import symusic
from pretty_midi import PrettyMIDI

from benchmarks.ours import time_study
from benchmarks.preparation import seconds
from benchmarks.track_lengths import corpora
from benchmarks.training import run_baseline
from encoders.encoder import Encoder
from encoders.reading.reader import parse_notes
from encoders.registry import ENCODERS, make_encoder
from encoders.representations.note_tuple import NoteTuple
from encoders.representations.piano_roll import PianoRoll
from encoders.representations.tokens import Tokens
from encoders.settings import EncoderSettings
from lightning_modules.networks.network import BODIES
from tune.execution.machine import default_worker_count

# One size for all, at which the slowest stock pair still takes only seconds a step.
SIZE = {"bars": 4, "layers": 2, "width": 64, "pooling": "last", "batch_size": 128}
OUR_STEPS, OUR_CHECKS = 18, 3
BASELINE_SECONDS = 2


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
    return _time_pairs(data, product(ENCODERS, BODIES))


def best_pairs(data: str | None) -> Iterator[str]:
    """The melody paper's three cells, and the pairs of the shipped models."""
    cells = product(["performance"], ["lstm", "gru", "mlstm"])
    return _time_pairs(data, [*cells, ("beat_grid", "conv"), ("note_context", "lstm")])


def _time_pairs(data: str | None, names: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Both sides are timed after their first steps, while every core is at work."""
    workers = default_worker_count()
    models = [{"encoder": e, "network": n} for e, n in names]
    study = {"trials": 0, "seeds": workers, "steps": OUR_STEPS, "checks": OUR_CHECKS}
    for length, folder in corpora(data):
        yield f"training on {length} tracks, in windows/s:"
        changes = SIZE | study | {"yardsticks": False, "models": models}
        curves = time_study("paper_transformer", str(folder), changes).curves
        stock = run_baseline(str(folder), [SIZE | model for model in models], BASELINE_SECONDS)
        for (name, runs), baseline in zip(curves.items(), stock, strict=True):
            rates = [(r[-1].step - r[0].step) / (r[-1].seconds - r[0].seconds) for r in runs]
            ours, theirs = 128 * workers * statistics.fmean(rates), baseline["windows_per_second"]
            yield f"  {name:23}{ours:7,.0f}; stock {theirs:,.0f}, ratio {ours / theirs:.1f}"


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
