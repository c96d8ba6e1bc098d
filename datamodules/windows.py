"""Windows: some bars, some notes or a whole track.

They are cut from the notes, so every representation gets the same.
"""

from collections.abc import Sequence

import numpy as np

from datamodules.settings import MOST_BARS_OF_NOTES, DataSettings
from encoders.notes import Notes

WINDOW = np.dtype(
    [
        ("track", np.int64),
        ("first_bar", np.int64),
        ("end_bar", np.int64),
        ("first_note", np.int64),
        ("end_note", np.int64),
        ("start_seconds", np.float64),
        ("bpm", np.float32),
    ]
)
TRAINING_HOPS = 8  # in the length of a window of notes


def training_windows(tracks: Sequence[Notes], settings: DataSettings) -> np.ndarray:
    if settings.window == "bars":
        return cut_windows(tracks, settings.bars, settings.hop)
    return _without_bars(tracks, settings, max(settings.notes // TRAINING_HOPS, 1))


def scored_windows(tracks: Sequence[Notes], settings: DataSettings, wider: int = 1) -> np.ndarray:
    """Those that are scored and predicted, with hops that are `wider` times as long."""
    if settings.window == "bars":
        return cut_windows(tracks, settings.bars, settings.hop * wider, settings.every_bar)
    return _without_bars(tracks, settings, min(settings.notes // 2 * wider, settings.notes))


def window_count(
    tracks: Sequence[Notes], settings: DataSettings, overlap: int, hop: int | None = None
) -> int:
    """About how many there are, if so many windows of notes overlap, or bars have this `hop`."""
    if settings.window == "track":
        return 1  # none can be spared
    if settings.window == "notes":
        spare = np.array([len(notes) for notes in tracks]) - settings.notes
        hop = max(settings.notes // overlap, 1)
    else:
        spare = np.array([notes.bar_count - notes.bar[0] for notes in tracks]) - settings.bars
    return int((np.ceil(spare.clip(0) / (hop or settings.hop)) + 1).sum())


def whole_tracks(tracks: Sequence[Notes]) -> np.ndarray:
    windows = np.empty(len(tracks), WINDOW)
    for number, notes in enumerate(tracks):
        first, end = int(notes.bar[0]), int(notes.bar[-1]) + 1
        beats = notes.bar_lines_beats[[first, end]]
        (start, stop), length = notes.tempo.seconds(beats), beats[1] - beats[0]
        windows[number] = number, first, end, 0, len(notes), start, 60 * length / (stop - start)
    return windows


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
    windows = _of_bars(notes, track, first, np.minimum(first + bars, notes.bar_count))
    return windows[windows["end_note"] > windows["first_note"]]


def _without_bars(tracks: Sequence[Notes], settings: DataSettings, hop: int) -> np.ndarray:
    if settings.window == "track":
        return whole_tracks(tracks)
    parts = []
    for track, notes in enumerate(tracks):
        last = max(len(notes) - settings.notes, 0)
        first = np.append(np.arange(0, last, hop), last)
        furthest = np.searchsorted(notes.bar, notes.bar[first] + MOST_BARS_OF_NOTES)
        parts.append(_of_notes(notes, track, first, np.minimum(first + settings.notes, furthest)))
    return np.concatenate(parts)


def _of_notes(notes: Notes, track: int, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    windows = _of_bars(notes, track, notes.bar[first], notes.bar[end - 1] + 1)
    windows["first_note"], windows["end_note"] = first, end
    return windows


def _of_bars(notes: Notes, track: int, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    beats, seconds = notes.bar_lines_beats, notes.bar_lines_seconds
    windows = np.empty(len(first), WINDOW)
    windows["track"], windows["first_bar"], windows["end_bar"] = track, first, end
    windows["first_note"], windows["end_note"] = np.searchsorted(notes.bar, [first, end])
    windows["start_seconds"] = seconds[first]
    windows["bpm"] = 60 * (beats[end] - beats[first]) / (seconds[end] - seconds[first])
    return windows
