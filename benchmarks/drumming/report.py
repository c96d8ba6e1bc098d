"""The figures of docs/drums.md."""

import csv
import io
import time
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

import groovetree
from benchmarks.drumming.beat_scores import TOLERANCE_SECONDS, f_measure, without_click
from benchmarks.drumming.beat_training import train_beat_network
from benchmarks.drumming.map_training import rewritten, train_map_network
from benchmarks.drumming.new_styles import left_out_styles
from datamodules.builtin.groove import STYLES
from datamodules.corpus import Track
from datamodules.loading.listing import Columns
from datamodules.sources import load_collection
from encoders.beats import network
from encoders.errors import InputError
from encoders.interpretation import AS_THEY_ARE, AUTOMATIC
from encoders.kits import recognition
from encoders.kits.maps import DRUM_MAPS, GENERAL_MIDI
from encoders.notes import Notes
from encoders.reading.reader import parse_notes

DRAWS = 5


class Groove:
    def __init__(self, data: str | None) -> None:
        self.data = data
        columns = Columns(label="style")
        self.files = load_collection(
            data, columns=columns, instrument="drums", interpretation=AS_THEY_ARE
        ).tracks
        self.beats = [track for track in self.files if track.name.endswith("_beat_4-4.mid")]

    def train_networks(self) -> None:
        beats = train_beat_network([track for track in self.beats if track.split == "train"])
        safetensors.numpy.save_file(beats, network.WEIGHTS)
        maps = train_map_network([track.notes for track in self.files if track.split == "train"])
        safetensors.numpy.save_file(maps, recognition.WEIGHTS)

    def report(self) -> Iterator[str]:
        read = [(track.notes, AUTOMATIC.of(track.notes)) for track in self.files]
        kept = sum(after.bars_are == "stated" for _, after in read)
        unmapped = sum(not after.is_general_midi for _, after in read)
        yield f"Of {len(read):,} files, {kept:,} keep their bars and {unmapped:,} their pitches."
        for split in ("validation", "test"):
            tracks = [t for t in self.beats if t.split == split and t.label in STYLES]
            accuracy = _accuracy(tracks, [track.notes for track in tracks])
            yield f"{split}, {len(tracks)} tracks: accuracy {accuracy:.3f}"
            yield from _without_click(DRAWS * tracks)
            yield from _in_each_map(DRAWS * tracks)
        yield from left_out_styles(self.data, self.beats)


def _accuracy(tracks: Sequence[Track], notes: Sequence[Notes], keep_bars: bool = False) -> float:
    answers = groovetree.predict(notes, keep_bars=keep_bars)
    return float(np.mean([a.label == t.label for a, t in zip(answers, tracks, strict=True)]))


def _without_click(tracks: Sequence[Track]) -> Iterator[str]:
    random, scores, played = np.random.default_rng(0), [], []
    for track in tracks:
        notes, beats, downbeats = without_click(track.notes, random)
        found = groovetree.find_beats(notes)
        played.append(notes)
        scores.append(_both(found, beats, downbeats))
    beat, downbeat = np.mean(scores, 0)
    yield (
        f"  without a click: beat F {beat:.3f}, downbeat F {downbeat:.3f}, accuracy "
        f"{_accuracy(tracks, played):.3f}; in the file's bars {_accuracy(tracks, played, True):.3f}"
    )


def _both(found: Notes, beats: np.ndarray, downbeats: np.ndarray) -> tuple[float, float]:
    return f_measure(found.beats_seconds, beats), f_measure(found.downbeats_seconds, downbeats)


def _in_each_map(tracks: Sequence[Track]) -> Iterator[str]:
    random = np.random.default_rng(0)
    for name in (name for name, own in DRUM_MAPS.items() if own is not GENERAL_MIDI):
        by_hit, by_track = (
            _accuracy(
                tracks,
                [
                    t.notes.changed(pitch=rewritten(t.notes.pitch, name, evenness, random))
                    for t in tracks
                ],
            )
            for evenness in (1000, 0.001)
        )
        yield f"  {name}: accuracy {by_hit:.3f}; with one pitch for each part {by_track:.3f}"


def on_rwc(files: Path, annotations: Path) -> Iterator[str]:
    """On the drums alone, from their first hit to their last."""
    scores, kinds, seconds, music = [], Counter[str](), 0.0, 0.0
    with zipfile.ZipFile(files) as midi, zipfile.ZipFile(annotations) as tables:
        for name in sorted(name for name in midi.namelist() if name.endswith(".mid")):
            try:
                notes = parse_notes(midi.read(name), name, "drums")
            except InputError:  # it has no drums
                continue
            text = io.StringIO(tables.read(f"{Path(name).stem}.csv").decode())
            times, numbers = np.array(list(csv.reader(text, delimiter=";"))[1:], float).T
            first, last = notes.onset_seconds[[0, -1]]
            own = (times > first - TOLERANCE_SECONDS) & (times < last + TOLERANCE_SECONDS)
            started = time.perf_counter()
            found = groovetree.find_beats(notes)
            if found.bars_are == "found":
                seconds, music = seconds + time.perf_counter() - started, music + last - first
            kinds[found.bars_are] += 1
            truth = times[own], times[own & (numbers == 1)]
            scores.append([*_both(found, *truth), *_both(notes, *truth)])
    yield f"RWC, {len(scores)} files with drums, whose bars are {dict(kinds)}:"
    yield "  beat F {:.3f}, downbeat F {:.3f}; in the files' bars {:.3f}, {:.3f}".format(
        *np.mean(scores, 0)
    )
    yield f"  finding takes {300 * seconds / music:.2f} s for five minutes"
