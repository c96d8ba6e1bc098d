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


def cut_windows(tracks: Sequence[Notes], bars: int) -> np.ndarray:
    """Slide a window along each track, a bar at a time, from its first note to its last.

    A shorter track gets one short window. Windows without a note are left out.
    """
    return np.concatenate([_cut(notes, bars, track) for track, notes in enumerate(tracks)])


def _cut(notes: Notes, bars: int, track: int) -> np.ndarray:
    first = np.arange(notes.bar[0], max(notes.bar_count - bars, notes.bar[0]) + 1)
    end = np.minimum(first + bars, notes.bar_count)
    beats, seconds = notes.bar_lines_beats, notes.bar_lines_seconds
    windows = np.empty(len(first), WINDOW)
    windows["track"], windows["first_bar"], windows["end_bar"] = track, first, end
    windows["start_seconds"] = seconds[first]
    windows["bpm"] = 60 * (beats[end] - beats[first]) / (seconds[end] - seconds[first])
    return windows[np.searchsorted(notes.bar, end) > np.searchsorted(notes.bar, first)]
