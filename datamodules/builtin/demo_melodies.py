"""A small generated corpus for the melody task, written as MIDI with a `labels.csv`.

Its "human" tunes are built from repeated phrases and its "ai" tunes wander, so it shows that the
pipeline works without any data. No person wrote any of them.
"""

from pathlib import Path

import numpy as np

from datamodules.loading.label_table import write_table
from encoders.midi import write_midi
from encoders.notes import Metre, Notes, TempoMap

SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
BEAT_RHYTHMS = ([1], [0.5, 0.5], [0.5, 0.5], [0.75, 0.25], [0.5, 0.25, 0.25])
FORMS = ("abacabad", "abcdabce", "aabcaabd", "ababcdce")
WIDEST_STEP = {"stepper": 1, "walker": 2, "leaper": 4, "jumper": 6}
UNSEEN_IN_TRAINING = "jumper"
TUNES_PER_CLASS = {"train": 60, "validation": 15, "test": 16}


def write_demo_melodies(folder: Path) -> None:
    random = np.random.default_rng(0)
    rows: list[dict[str, object]] = []
    for split, count in TUNES_PER_CLASS.items():
        generators = [name for name in WIDEST_STEP if split == "test" or name != UNSEEN_IN_TRAINING]
        for number in range(count):
            generator = generators[number % len(generators)]
            for label, source, form, widest in (
                ("human", "phrases", FORMS[random.integers(len(FORMS))], 2),
                ("ai", generator, "abcdefgh", WIDEST_STEP[generator]),
            ):
                file = f"{len(rows):03}.mid"
                write_midi(_tune(form, widest, random), folder / file)
                rows.append({"file": file, "label": label, "source": source, "split": split})
    write_table(rows, folder / "labels.csv")


def _tune(form: str, widest_step: int, random: np.random.Generator) -> Notes:
    """Each letter of `form` is a bar."""
    beats, bars, degree = int(random.integers(2, 5)), {}, 7
    for letter in dict.fromkeys(form):
        rhythm = [
            n for beat in random.integers(len(BEAT_RHYTHMS), size=beats) for n in BEAT_RHYTHMS[beat]
        ]
        steps = random.integers(-widest_step, widest_step + 1, len(rhythm))
        degrees = np.abs(degree + steps.cumsum()) % 15
        bars[letter], degree = np.c_[rhythm, 12 * (degrees // 7) + SCALE[degrees % 7]], degrees[-1]
    duration, pitch = np.concatenate([bars[letter] for letter in form]).T
    return Notes.arrange(
        duration.cumsum() - duration,
        duration,
        pitch + random.integers(52, 62),
        np.full(len(pitch), 80),
        TempoMap.constant(int(random.integers(80, 140))),
        (Metre(beats, 4),),
        "pitched",
    )
