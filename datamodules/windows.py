"""Windows of whole bars. They are cut from the notes, so every representation gets the same."""

from collections.abc import Sequence

import numpy as np

from encoders.notes import Notes

WINDOW = np.dtype(
    [
        ("track", np.int64),
        ("first_bar", np.int64),
        ("end_bar", np.int64),
        ("start_seconds", np.float64),
        ("bpm", np.float32),
    ]
)


def cut_windows(
    tracks: Sequence[Notes], bars: int, hop: int = 1, every_bar: bool = False
) -> np.ndarray:
    """Slide a window along each track, `hop` bars at a time, from its first note to its last.

    A shorter track gets one short window. Windows without a note are left out. Hops of several bars
    start after a pick-up, to stay in step with the phrases. With `every_bar`, no hop is longer than
    a window, and a last window takes the bars that are left over.
    """
    hop = min(hop, bars) if every_bar else hop
    return np.concatenate([_cut(notes, bars, hop, every_bar, n) for n, notes in enumerate(tracks)])


def _cut(notes: Notes, bars: int, hop: int, every_bar: bool, track: int) -> np.ndarray:
    start = int(notes.bar[0])
    if hop > 1 and notes.bar_count - start > bars and notes.first_full_bar in notes.bar:
        start = notes.first_full_bar
    first = np.arange(start, max(notes.bar_count - bars, start) + 1, hop)
    if every_bar and first[-1] + bars < notes.bar_count:
        first = np.append(first, notes.bar_count - bars)
    end = np.minimum(first + bars, notes.bar_count)
    beats, seconds = notes.bar_lines_beats, notes.bar_lines_seconds
    windows = np.empty(len(first), WINDOW)
    windows["track"], windows["first_bar"], windows["end_bar"] = track, first, end
    windows["start_seconds"] = seconds[first]
    windows["bpm"] = 60 * (beats[end] - beats[first]) / (seconds[end] - seconds[first])
    return windows[np.searchsorted(notes.bar, end) > np.searchsorted(notes.bar, first)]
