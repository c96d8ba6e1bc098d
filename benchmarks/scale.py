"""The time and the private memory of whole commands on many generated songs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from datamodules import parallel
from encoders.midi import write_midi
from encoders.notes import Notes, TempoMap

NOTES, CLASSES = 4000, 4
SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
ONE_NETWORK = ("--trials", "0", "--seeds", "2", "--steps", "100", "--set", "folds=[]")
COMMANDS = {
    "inspect": ("groovetree", "inspect"),
    "compare": ("tune", "--study", "compare", "--data"),
    **{
        study: ("tune", "--study", study, *ONE_NETWORK, "--set", "yardsticks=false", "--data")
        for study in ("lrt_transformer", "roll50_conv")
    },
}


def scale(songs: int, commands: list[str], folder: Path) -> Iterator[str]:
    """One after another, with one cache, which is empty unless the folder has been used before."""
    data, cache = folder / f"songs-{songs}", folder / f"cache-{songs}"
    if not data.exists():
        list(parallel.each(partial(_write_song, data), range(songs), songs, songs / 500, "Writing"))
    for name in commands:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            figures = _watch([*COMMANDS[name], str(data)], Path(scratch), cache)
        stored = sum(file.stat().st_size for file in cache.rglob("*")) / 1e9
        yield f"{songs:,} songs, {name}: {figures}; the cache has {stored:.2f} GB"


def _write_song(folder: Path, number: int) -> None:
    """Three lines that wander through a scale, by wider steps from class to class."""
    random, label = np.random.default_rng(number), number % CLASSES
    part = np.arange(NOTES) % 3
    onsets, degrees = np.empty(NOTES), np.empty(NOTES, int)
    for line in range(3):
        count = (part == line).sum()
        onsets[part == line] = random.choice([0.25, 0.5, 0.5, 1], count).cumsum()
        walk = random.normal(0, 1.5 + 0.05 * label, count).cumsum().round().astype(int)
        degrees[part == line] = np.abs(walk % 22 - 11) + 7 * line
    pitches = 34 + random.integers(6) + 12 * (degrees // 7) + SCALE[degrees % 7]
    lengths, velocities = random.choice([0.25, 0.5], NOTES), random.integers(40, 110, NOTES)
    tempo = TempoMap.constant(int(random.integers(90, 180)))
    notes = Notes.arrange(
        onsets, lengths, pitches, velocities, tempo, instrument="pitched", part=part
    )
    (folder / f"class{label}").mkdir(parents=True, exist_ok=True)
    write_midi(notes, folder / f"class{label}" / f"{number}.mid")


def _watch(arguments: list[str], scratch: Path, cache: Path) -> str:
    """Memory is the highest sum over the command's processes, without the files that they map."""
    log, environment = scratch / "log", os.environ | {"GROOVETREE_CACHE": str(cache)}
    started, peak, first_run = time.time(), 0, ""
    with log.open("w") as output:
        command = [sys.executable, "-m", *arguments]
        process = psutil.Popen(command, stdout=output, stderr=output, cwd=scratch, env=environment)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                sizes = (own.memory_info() for own in (process, *process.children(True)))
                peak = max(peak, sum(size.rss - getattr(size, "shared", 0) for size in sizes))
            time.sleep(0.1)
    seconds = time.time() - started
    print(log.read_text(), file=sys.stderr)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    if (scratch / "mlruns").exists():
        first_run = f", first run after {_first_run(scratch / 'mlruns') - started:.0f} s"
    return f"{seconds:.0f} s{first_run}, {peak / 1e9:.2f} GB"


def _first_run(out: Path) -> float:
    from tune.storage.stores import Places, Stores  # the processes that write songs need no MLflow
    from tune.storage.tracking import experiment_ids

    client = Stores(Places.resolve(out)).mlflow
    runs = client.search_runs(experiment_ids(client), "tags.phase != 'study'")
    return min(run.info.start_time for run in runs) / 1000
