"""Tunes of which every second one has something planted in two of its sixteen bars."""

import numpy as np

from encoders.midi import write_midi
from encoders.notes import Notes, TempoMap

SCALE = np.array([60, 62, 64, 67, 69, 72, 74, 76])


def planted_tune(seed, plant, bpm=120):
    """With the first of the two bars, counted from 1."""
    random = np.random.default_rng(seed)
    onsets = np.sort(random.choice(np.arange(1, 128), 90, replace=False)) / 2
    onsets[0] = 0
    pitches, velocities = random.choice(SCALE, 90), random.integers(50, 80, 90)
    bar = int(random.integers(1, 14))
    inside = (onsets >= 4 * bar) & (onsets < 4 * bar + 8)
    if plant == "loud":
        velocities[inside] += 45
    elif plant == "tritones":
        pitches[inside] = 62 + 6 * (np.arange(inside.sum()) % 2)
    elif plant:
        added = onsets[inside] + {"runs": 0.25, "chords": 0}[plant]
        onsets, velocities = np.append(onsets, added), np.append(velocities, velocities[inside])
        pitches = np.append(pitches, pitches[inside] - (12 if plant == "chords" else 0))
    lengths, tempo = np.full(len(onsets), 0.25), TempoMap.constant(bpm)
    return Notes.arrange(onsets, lengths, pitches, velocities, tempo, instrument="pitched"), bar + 1


def write_planted(folder, plant, count=60, bpm_of_planted=120):
    """With a table of each kind of label. Returns the files."""
    folder.mkdir(exist_ok=True)
    rows = ["file,label,level,tags"]
    for seed in range(count):
        is_planted, is_low = seed % 2, seed % 3 == 0
        notes, _ = planted_tune(seed, is_planted and plant, bpm_of_planted if is_planted else 120)
        write_midi(notes.changed(pitch=notes.pitch - 12 * is_low), folder / f"{seed}.mid")
        tags = ";".join(["Planted"] * is_planted + ["low"] * is_low)
        label = "planted" if is_planted else "plain"
        rows.append(f"{seed}.mid,{label},{0.5 * is_planted - 1.25 * is_low},{tags}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return [folder / f"{seed}.mid" for seed in range(count)]
