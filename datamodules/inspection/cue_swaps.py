"""A track with one of the shortcuts' cues taken from another track, and its music left alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from encoders.notes import MAX_NOTES, Notes, TempoMap


def _tempo(notes: Notes, donor: Notes) -> Notes:
    return replace(notes, tempo=TempoMap.constant(donor.mean_bpm, donor.tempo.assumed))


def _metre(notes: Notes, donor: Notes) -> Notes:
    return notes.changed(metres=donor.metres)


def _length(notes: Notes, donor: Notes) -> Notes:
    """Cut short, or played again."""
    first, end = notes.bar_lines_beats[[notes.bar[0], -1]]
    wanted = np.diff(donor.bar_lines_beats[[donor.bar[0], -1]])[0]
    times = min(int(np.ceil(wanted / (end - first))), MAX_NOTES // len(notes))
    columns = {name: np.tile(own, times) for name, own in notes.columns.items()}
    columns["onset_beats"] += (end - first) * np.arange(times).repeat(len(notes))
    kept = columns["onset_beats"] < max(first + wanted, notes.onset_beats[0] + 1)
    return notes.changed("", kept, **columns)


def _velocity(notes: Notes, donor: Notes) -> Notes:
    """The donor's velocities, in the order of loudness that the track has."""
    rank = np.argsort(np.argsort(notes.velocity, kind="stable"))
    return notes.changed(velocity=np.sort(donor.velocity)[rank * len(donor) // len(notes)])


def _ticks(notes: Notes, donor: Notes) -> Notes:
    ticks = donor.ticks_per_beat or 960
    return notes.changed(onset_beats=np.rint(notes.onset_beats * ticks) / ticks)


def _quantisation(notes: Notes, donor: Notes) -> Notes:
    """On the grid, and then as far off it as the donor's notes are."""
    looseness = np.resize(donor.onset_beats - on_the_grid(donor), len(notes))
    return notes.changed(onset_beats=(on_the_grid(notes) + looseness).clip(0))


def on_the_grid(notes: Notes) -> np.ndarray:
    """The onsets, in twelfths of a beat."""
    return np.rint(notes.onset_beats * 12) / 12


SWAPS: dict[str, Callable[[Notes, Notes], Notes]] = {
    "tempo": _tempo,
    "metre": _metre,
    "length": _length,
    "velocity": _velocity,
    "ticks per beat": _ticks,
    "quantisation": _quantisation,
}
