"""A track without one thing that a musician would name: a drum, a voice, its dynamics."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from datamodules.inspection.cue_swaps import on_the_grid
from encoders.notes import DEFAULT_BPM, Notes, TempoMap
from encoders.pitches import ROLE_OF_PITCH, ROLES
from encoders.profiles.hearing import Hearing

MOST_PARTS = 8
USUAL_VELOCITY = 80


def without_each_aspect(notes: Notes) -> Iterator[tuple[str, str, Notes]]:
    """The aspect, in a word and in full, and the changed track."""
    voices = {
        is_in_it.tobytes(): (name, is_in_it) for name, is_in_it in reversed([*_voices(notes)])
    }
    for name, is_in_it in voices.values():  # of two names for the same notes, the first
        if is_in_it.any() and not is_in_it.all():
            yield name, name, notes.changed(kept=~is_in_it)
    count, velocity = len(notes), notes.velocity.astype(float)
    lengths = np.full(count, np.median(notes.duration_beats))
    changes = {
        "the accents": (
            "the accents, against one velocity",
            {"velocity": np.full(count, round(velocity.mean()))},
        ),
        "the loudness": (
            "the loudness, against a medium one",
            {"velocity": (velocity - velocity.mean() + USUAL_VELOCITY).clip(1, 127).round()},
        ),
        "the timing": ("the timing, against the grid", {"onset_beats": on_the_grid(notes)}),
        "the pedal": ("the pedal", {"sustained_beats": notes.duration_beats}),
        "the note lengths": (
            "the note lengths, against one length",
            {"duration_beats": lengths, "sustained_beats": lengths},
        ),
    }
    for name, (words, columns) in changes.items():
        if any((new != notes.columns[column]).any() for column, new in columns.items()):
            yield name, words, notes.changed(**columns)
    words = f"the tempo, against {DEFAULT_BPM} bpm"
    yield "the tempo", words, replace(notes, tempo=TempoMap.constant(DEFAULT_BPM))


def _voices(notes: Notes) -> Iterator[tuple[str, np.ndarray]]:
    for number, role in enumerate(ROLES):
        yield f"the {role}", notes.is_drum & (ROLE_OF_PITCH[notes.pitch] == number)
    for part in np.argsort(-np.bincount(notes.part), kind="stable")[:MOST_PARTS]:
        yield f"part {notes.part_names[part] or part + 1}", notes.part == part
    pitched, heard = np.flatnonzero(~notes.is_drum), Hearing(notes)
    if len(pitched) > len(heard.firsts):
        melody, bass = (np.isin(range(len(notes)), pitched[n]) for n in (heard.melody, heard.bass))
        yield "the top line", melody & ~bass
        yield "the bass line", bass & ~melody
        yield "the inner voices", ~(melody | bass | notes.is_drum)
