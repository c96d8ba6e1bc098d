"""A small generated corpus in the four styles, written as MIDI in Groove's layout.

It shows that the pipeline works without a download. It says nothing about real drumming.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from datamodules.augmentation.programmed_loops import play_pattern
from datamodules.builtin.groove import STYLES, TABLE
from datamodules.loading.label_table import write_table
from encoders.errors import UsageError
from encoders.midi import midi_bytes, write_midi
from encoders.notes import Notes, TempoMap

KICK, SIDE_STICK, SNARE, HI_HAT, PEDAL, TOM, RIDE, BELL = 36, 37, 38, 42, 44, 48, 51, 53

# One bar per drum, written as in loop_patterns.yaml.
PATTERNS = {
    "funk": {HI_HAT: "xoxoxoxoxoxoxoxo", SNARE: ".?..X..o.o..X..?", KICK: "X.?x..?...x..?.."},
    "jazz": {RIDE: "x..X.ox..X.o", PEDAL: ".x.x", SNARE: "..?..?..?..?", KICK: "o.?."},
    "latin": {BELL: "x.xo?.xo", SIDE_STICK: "X..X..X...X..X..", KICK: "x..ox..o", TOM: "..?...??"},
    "rock": {HI_HAT: "XxXxXxXx", SNARE: ".X.X", KICK: "X?.?X?.?"},
}
DRUMMERS = (1, 7, 3, 5, 1, 7, 8, 2, 1, 7, 3, 4, 1, 7, 8, 6)
TRACKS_PER_STYLE = {"train": 10, "validation": 3, "test": 3}


def write_demo_grooves(folder: Path) -> None:
    rows = []
    for row, notes in _grooves():
        write_midi(notes, folder / str(row["midi_filename"]))
        rows.append(row)
    write_table(rows, folder / TABLE)


def write_demo_folders(folder: Path) -> int:
    """The same grooves with a folder per style. Returns how many there are."""
    files = {
        folder / str(row["style"]) / str(row["midi_filename"]): midi_bytes(notes)
        for row, notes in _grooves()
    }
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise UsageError(f"{path} exists and would be lost; name another folder")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return len(files)


def _grooves() -> Iterator[tuple[dict[str, object], Notes]]:
    """Each with its row of Groove's table."""
    random = np.random.default_rng(0)
    splits = [split for split, count in TRACKS_PER_STYLE.items() for _ in range(count)]
    for style in STYLES:
        for number, split in enumerate(splits):
            bpm, bars = int(random.integers(80, 140)), int(random.integers(8, 17))
            row = {
                "drummer": f"drummer{DRUMMERS[number % len(DRUMMERS)]}",
                "session": f"session{number}",
                "style": style,
                "bpm": bpm,
                "beat_type": "beat",
                "time_signature": "4-4",
                "midi_filename": f"{style}_{number}.mid",
                "duration": round(bars * 240 / bpm, 3),
                "split": split,
            }
            yield row, _play(style, bpm, bars, random)


def _play(style: str, bpm: int, bars: int, random: np.random.Generator) -> Notes:
    """A pattern played loosely, on any cymbal, so that neither tempo nor kit gives it away."""
    cymbal = random.choice([HI_HAT, RIDE, BELL])
    drums = {
        cymbal if drum in (HI_HAT, RIDE, BELL) else drum: p for drum, p in PATTERNS[style].items()
    }
    hits = np.array(
        [h for drum, p in drums.items() for h in play_pattern(p, int(drum), bars, random)]
    )
    onset, pitch, velocity = hits[random.random(len(hits)) > 0.08].T
    return Notes.arrange(
        np.maximum(onset + random.normal(0, 0.02, len(onset)), 0),
        np.full(len(onset), 0.1 * bpm / 60),
        pitch,
        np.clip(velocity + random.normal(0, 10, len(onset)), 1, 127),
        TempoMap.constant(bpm),
    )
