"""Simple features of windows, for the boosted trees."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from encoders.notes import MAX_VELOCITY, Notes
from encoders.pitches import DRUM_NAMES, DRUM_OF_PITCH, SECTION_OF_DRUM, SECTIONS
from encoders.representations.note_context_layout import LENGTHS, LONGEST_INTERVAL

SIXTEENTHS, TWELFTHS = 16, 12
COMPARED_BARS = 8
_BAR_PAIRS = np.array(list(combinations(range(COMPARED_BARS), 2))).T
_BAR_KEY = 2**24  # above every key within a bar


def window_features(tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
    """A row per window."""
    describe = {"drums": _drum_features, "pitched": _pitched_features, "all": _both_features}[
        tracks[0].instrument
    ]
    order = np.argsort(windows["track"], kind="stable")
    used, starts = np.unique(windows["track"][order], return_index=True)
    parts = [
        describe(tracks[track], own["first_bar"], own["end_bar"]).astype(np.float32)
        for track, own in zip(used, np.split(windows[order], starts[1:]), strict=True)
    ]
    return np.concatenate(parts)[np.argsort(order)]


def _both_features(notes: Notes, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    return np.c_[_pitched_features(notes, first, end), _drum_features(notes, first, end)]


def _drum_features(notes: Notes, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Per bar: each drum's hits, and each section's velocity by sixteenth and twelfth of a beat."""
    drum = DRUM_OF_PITCH[notes.pitch]
    beat = notes.onset_beats - notes.bar_lines_beats[notes.bar]
    grid = np.zeros((notes.bar_count, len(SECTIONS), SIXTEENTHS + TWELFTHS))
    for place in (np.rint(beat * 4) % SIXTEENTHS, SIXTEENTHS + np.rint(beat * 12) % TWELFTHS):
        cells = (notes.bar, SECTION_OF_DRUM[drum], place.astype(int))
        np.add.at(grid, cells, notes.is_drum * notes.velocity / MAX_VELOCITY)
    bars = np.c_[_counts(notes, drum, len(DRUM_NAMES)), grid.reshape(notes.bar_count, -1)]
    return _sums(bars, first, end) / (end - first)[:, None]


def _pitched_features(notes: Notes, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """How alike each two bars are, and the shares of intervals, lengths and places in the beat."""
    pitch, lines = notes.pitch.astype(int), notes.bar_lines_beats
    place = np.rint((notes.onset_beats - lines[notes.bar]) * TWELFTHS).astype(int).clip(0)
    interval = np.diff(pitch, prepend=pitch[0]).clip(-LONGEST_INTERVAL, LONGEST_INTERVAL)
    interval += LONGEST_INTERVAL
    length = np.abs(np.log(notes.duration_beats.clip(1e-3)[:, None] * 24 / LENGTHS)).argmin(1)
    kinds = (interval, 2 * LONGEST_INTERVAL + 1), (length, len(LENGTHS)), (place % 12, 12)
    counts = _sums(np.hstack([_counts(notes, *kind) for kind in kinds]), first, end)
    low, high = np.searchsorted(notes.bar, first), np.searchsorted(notes.bar, end)
    downbeats = _sums(_counts(notes, place.clip(max=1), 2)[:, :1], first, end)
    beats = lines[end] - lines[first]
    return np.c_[
        *(_likeness(notes, place * 128 + key, first, end) for key in (0, pitch, interval)),
        counts / (high - low)[:, None],
        downbeats / (end - first)[:, None],
        (high - low) / beats,
        beats / (end - first),
        notes.duration_beats[high - 1],
        [
            (np.ptp(own), len(set(own % 12)), own.mean())
            for own in map(pitch.__getitem__, map(slice, low, high))
        ],
    ]


def _likeness(notes: Notes, key: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """For each two of a window's bars the share of keys in common; then its means by distance."""
    keys = np.unique(notes.bar.astype(np.int64) * _BAR_KEY + key)
    bars = notes.bar_count + COMPARED_BARS
    sizes = np.bincount(keys // _BAR_KEY, minlength=bars)
    later = keys + _BAR_KEY * np.arange(COMPARED_BARS)[:, None]
    lag, found = np.nonzero(keys.take(np.searchsorted(keys, later), mode="clip") == later)
    shared = np.bincount(lag * bars + keys[found] // _BAR_KEY, minlength=COMPARED_BARS * bars)
    (one, other), apart = first[:, None] + _BAR_PAIRS[:, None], _BAR_PAIRS[1] - _BAR_PAIRS[0]
    common = shared[apart * bars + one] * (other < end[:, None])
    alike = common / (sizes[one] + sizes[other] - common).clip(1)
    by_distance = apart[:, None] == np.arange(1, COMPARED_BARS)
    return np.c_[alike, alike @ (by_distance / by_distance.sum(0)), alike.mean(1), alike.max(1)]


def _counts(notes: Notes, kind: np.ndarray, kinds: int) -> np.ndarray:
    cells = notes.bar.astype(int) * kinds + kind
    return np.bincount(cells, minlength=notes.bar_count * kinds).reshape(-1, kinds)


def _sums(bars: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    sums = np.vstack([np.zeros_like(bars[:1]), np.cumsum(bars, 0)])
    return sums[end] - sums[first]
