"""Corpora of short and of ten-minute tracks, made by cutting and looping a real corpus's tracks."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from datamodules.loading.label_table import write_table
from datamodules.sources import load_corpus
from encoders.midi import write_midi
from encoders.notes import Notes

# Seconds per track, and training tracks. Both give about 1,500 windows.
LENGTHS = {"short": (15, 300), "ten-minute": (600, 6)}


def corpora(data: str | None) -> Iterator[tuple[str, Path]]:
    """Each has one tiny validation and test track, so that the time goes to training."""
    corpus = load_corpus(data)
    tracks = [track for track in corpus.tracks if track.notes.bar_count >= 8]
    for name, (seconds, count) in LENGTHS.items():
        chosen = np.random.default_rng(0).choice(len(tracks), count + 2)
        splits = ["train"] * count + ["validation", "test"]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            rows: list[dict[str, object]] = []
            for number, (index, split) in enumerate(zip(chosen, splits, strict=True)):
                file, label = f"{split}_{number}.mid", corpus.classes[number % len(corpus.classes)]
                write_midi(
                    _looped(tracks[index].notes, seconds if split == "train" else 5), folder / file
                )
                rows.append({"file": file, "label": label, "split": split})
            write_table(rows, folder / "labels.csv")
            yield name, folder


def _looped(notes: Notes, seconds: float) -> Notes:
    loops = int(seconds // notes.bar_lines_seconds[-1]) + 1
    onset = (notes.onset_beats + notes.bar_lines_beats[-1] * np.arange(loops)[:, None]).ravel()
    kept = notes.tempo.seconds(onset) < notes.onset_seconds[0] + seconds
    duration, pitch, velocity = (
        np.tile(column, loops)[kept]
        for column in (notes.duration_beats, notes.pitch, notes.velocity)
    )
    return Notes.arrange(onset[kept], duration, pitch, velocity, notes.tempo)
