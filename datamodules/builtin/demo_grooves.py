"""A small generated corpus in the four styles, written as MIDI in Groove's layout.

It shows that the pipeline works without a download. It says nothing about real drumming.
"""

from pathlib import Path

import numpy as np

from datamodules.augmentation.programmed_loops import play_pattern
from datamodules.builtin.groove import STYLES, TABLE
from datamodules.loading.label_table import write_table
from encoders.midi import write_midi
from encoders.notes import Notes, TempoMap

KICK, SIDE_STICK, SNARE, HI_HAT, PEDAL, TOM, RIDE, BELL = 36, 37, 38, 42, 44, 48, 51, 53

# One bar per drum, written as in loop_patterns.yaml.
PATTERNS = {
    "funk": {HI_HAT: "xoxoxoxoxoxoxoxo", SNARE: ".?..X..o.o..X..?", KICK: "X.?x..?...x..?.."},
    "jazz": {RIDE: "x..X.ox..X.o", PEDAL: ".x.x", SNARE: "..?..?..?..?", KICK: "o.?."},
    "latin": {BELL: "x.xo?.xo", SIDE_STICK: "X..X..X...X..X..", KICK: "x..ox..o", TOM: "..?...??"},
    "rock": {HI_HAT: "XxXxXxXx", SNARE: ".X.X", KICK: "X?.?X?.?"},
}
TRACKS_PER_STYLE = {"train": 10, "validation": 3, "test": 3}


def write_demo_grooves(folder: Path) -> None:
    random = np.random.default_rng(0)
    splits = [split for split, count in TRACKS_PER_STYLE.items() for _ in range(count)]
    rows: list[dict[str, object]] = []
    for style in STYLES:
        for number, split in enumerate(splits):
            bpm, bars = int(random.integers(80, 140)), int(random.integers(8, 17))
            file = f"{style}_{number}.mid"
            write_midi(_play(style, bpm, bars, random), folder / file)
            rows.append(
                {
                    "drummer": f"drummer{(1, 7, 3, 5)[number % 4]}",
                    "session": f"session{number}",
                    "style": style,
                    "bpm": bpm,
                    "beat_type": "beat",
                    "time_signature": "4-4",
                    "midi_filename": file,
                    "duration": round(bars * 240 / bpm, 3),
                    "split": split,
                }
            )
    write_table(rows, folder / TABLE)


def _play(style: str, bpm: int, bars: int, random: np.random.Generator) -> Notes:
    """A pattern played loosely, on any cymbal, so that neither tempo nor kit gives it away."""
    cymbal = random.choice([HI_HAT, RIDE, BELL])
    drums = {
        cymbal if drum in (HI_HAT, RIDE, BELL) else drum: p for drum, p in PATTERNS[style].items()
    }
    hits = np.array([h for drum, p in drums.items() for h in play_pattern(p, drum, bars, random)])
    onset, pitch, velocity = hits[random.random(len(hits)) > 0.08].T
    return Notes.arrange(
        np.maximum(onset + random.normal(0, 0.02, len(onset)), 0),
        np.full(len(onset), 0.1 * bpm / 60),
        pitch,
        np.clip(velocity + random.normal(0, 10, len(onset)), 1, 127),
        TempoMap.constant(bpm),
    )
