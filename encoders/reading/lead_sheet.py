"""A lead sheet reduced to its melody, as the second paper's human examples are."""

import numpy as np

from encoders.errors import InputError
from encoders.notes import Notes


def first_part(notes: Notes) -> Notes:
    return notes.changed(kept=notes.part == notes.part.min())


def melody(notes: Notes, bars: int) -> Notes:
    """The top line of the first `bars` bars, from the first one that is not a pick-up."""
    first, lines = notes.first_full_bar, notes.bar_lines_beats
    sounding_bars = np.searchsorted(lines, (notes.onset_beats + notes.duration_beats).max()) - first
    if sounding_bars < bars:
        raise InputError(
            f"the tune has only {sounding_bars} bars, and {bars} are needed; see --bars"
        )
    onset, end, pitch = notes.onset_beats, notes.onset_beats + notes.duration_beats, notes.pitch
    top: list[int] = []
    for note in np.flatnonzero(np.diff(onset, append=np.inf) > 0):  # the highest of each onset
        under_a_held_note = (
            top and end[top[-1]] > onset[note] + 1e-6 and pitch[top[-1]] > pitch[note]
        )
        if not under_a_held_note:
            top.append(int(note))
    start, stop = lines[first], lines[min(first + bars, notes.bar_count)]
    ends = np.minimum(end[top], np.append(onset[top][1:], np.inf)).clip(max=stop)
    inside = (ends > start + 1e-6) & (onset[top] < stop)
    kept, onsets = np.array(top)[inside], onset[top][inside].clip(min=start)
    return Notes.arrange(
        onsets - start,
        ends[inside] - onsets,
        pitch[kept],
        notes.velocity[kept],
        notes.tempo.moved(-start),
        notes.metres_from(start),
        instrument="pitched",
    )
