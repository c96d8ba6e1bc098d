"""Builders of test input, and the real commands."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO

import mido
import numpy as np
import pytest

from datamodules.targets.classes import Classes
from encoders.notes import Metre, Notes, TempoMap
from groovetree.cli import app as groovetree_app
from tune.__main__ import app as tune_app
from tune.scoring.predictions import Predictions
from tune.storage.stores import Places, Stores
from tune.terminal import run_command

TINY = ["--set", "width=8", "--set", "layers=1", "--set", "batch_size=16", "--set", "checks=2"]
NO_YARDSTICKS = ["--set", "yardsticks=false"]
QUICK = {"jobs": 0, "trials": 0, "seeds": 1, "steps": 8, "yardsticks": False}
QUICK |= {"width": 8, "layers": 1, "batch_size": 16, "checks": 2, "learning_rate": 0.03}
"""For `run_study`: one tiny run, in this process."""


def notes_at(
    onsets, pitches=38, velocities=100, bpm=120, duration=0.1, metre=(4, 4), instrument="drums"
):
    onsets = np.asarray(onsets, dtype=float)
    columns = (np.broadcast_to(value, onsets.shape) for value in (duration, pitches, velocities))
    is_drum = np.arange(len(onsets)) % 3 == 0 if instrument == "all" else None
    return Notes.arrange(
        onsets, *columns, TempoMap.constant(bpm), (Metre(*metre),), instrument, is_drum=is_drum
    )


def tune_of(pitches, beats=1, **options):
    """One note after another, each `beats` long."""
    durations = np.broadcast_to(np.asarray(beats, float), len(pitches))
    onsets = durations.cumsum() - durations
    return notes_at(onsets, pitches, duration=durations, instrument="pitched", **options)


def random_notes(seed, bars=6, hits=60, **options):
    random = np.random.default_rng(seed)
    pitches = random.choice([22, 26, 35, 36, 38, 42, 51, 59, 70], hits)
    onsets = random.integers(0, 4 * bars * 480, hits) / 480
    return notes_at(
        onsets, pitches, random.integers(1, 128, hits), random.integers(70, 180), **options
    )


def classes(count):
    return Classes(tuple(chr(ord("a") + number) for number in range(count)))


def predictions(tracks, labels, second, clusters=None, classes=("jazz", "rock")):
    """`second` is each window's probability of the second class."""
    tracks, second = np.array(list(tracks)), np.array(second)
    split, clusters = np.full(len(tracks), "test"), tracks if clusters is None else clusters
    columns = split, tracks, clusters, np.arange(len(tracks)), np.array(labels)
    return Predictions(
        Classes(classes), *columns, np.c_[1 - second, second], np.ones(len(tracks), bool)
    )


def save_midi(path, hits, meta=(), ticks_per_beat=480, channel=9, note_offs=True, beats=0.125):
    """`hits` are (beat, pitch) and `meta` (beat, message). Written by mido, not by our writer."""
    events = list(meta)
    for beat, pitch in hits:
        events.append((beat, mido.Message("note_on", channel=channel, note=pitch, velocity=90)))
        if note_offs:
            events.append((beat + beats, mido.Message("note_off", channel=channel, note=pitch)))
    track, now = mido.MidiTrack(), 0
    for beat, message in sorted(events, key=lambda event: event[0]):
        tick = round(beat * ticks_per_beat)
        track.append(message.copy(time=tick - now))
        now = tick
    mido.MidiFile(ticks_per_beat=ticks_per_beat, tracks=[track]).save(path)
    return path


def tempo(bpm):
    return mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(bpm))


def metre(numerator, denominator):
    return mido.MetaMessage("time_signature", numerator=numerator, denominator=denominator)


def start(module, *arguments, environment=None, **options):
    return subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (environment or {}),
        start_new_session=True,
        **options,
    )


def finish(process):
    try:
        output, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def run(module, *arguments, **options):
    return finish(start(module, *arguments, **options))


def call(module, *arguments, cwd="."):
    """Like `run`, but in this process, which saves the seconds that a new one takes to start."""
    app, words = {"tune": tune_app, "groovetree": groovetree_app}[module], list(map(str, arguments))
    handler = signal.getsignal(signal.SIGTERM)
    with chdir(cwd), redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()) as errors:
        status = run_command(app, words)
    signal.signal(signal.SIGTERM, handler)
    return subprocess.CompletedProcess(words, status, output.getvalue(), errors.getvalue())


def results_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_refused(done, status, *words):
    assert (done.returncode, done.stdout) == (status, "")
    [line] = done.stderr.splitlines()
    assert all(word in line for word in words), line


def stores_in(out):
    return Stores(Places(out))


def all_runs(stores):
    client = stores.mlflow
    return client.search_runs([e.experiment_id for e in client.search_experiments()])


def all_trials(stores):
    storage = stores.optuna
    ids = [storage.get_study_id_from_name(s.study_name) for s in storage.get_all_studies()]
    return [trial for study_id in ids for trial in storage.get_all_trials(study_id)]


def assert_nothing_running(stores):
    assert all(run.info.status != "RUNNING" for run in all_runs(stores))
    assert all(trial.state.is_finished() for trial in all_trials(stores))


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def require(found, what):
    """Skip a test whose program or data is missing, except in CI, which must have everything."""
    if not found:
        (pytest.fail if os.environ.get("GROOVETREE_TEST_EVERYTHING") else pytest.skip)(what)
    return found


EIGHTHS = [(eighth / 2, 42) for eighth in range(8)]
LOOPS = {
    "rock": [*EIGHTHS, (0, 35), (2, 35), (2.5, 35), (1, 38), (3, 38), (1, 39), (3, 39)],
    "jazz": [*((beat, 51) for beat in (0, 1, 5 / 3, 2, 3, 11 / 3)), (1, 44), (3, 44)],
    "latin": [*EIGHTHS, *((b, 36) for b in (0, 1.5, 2, 3.5)), *((b, 75) for b in (0, 1.5, 3))],
    "funk": [
        *((sixteenth / 4, 42) for sixteenth in range(16)),
        *((beat, 36) for beat in (0, 0.5, 2.5, 2.75)),
        *((beat, 38) for beat in (1, 1.75, 2.25, 3)),
    ],
}


def looped(hits, bars=4, bar_beats=4):
    return [(bar_beats * bar + beat, pitch) for bar in range(bars) for beat, pitch in hits]
