"""A track as sets of hashed passages, which its excerpts and edited copies mostly share.

No kind of passage depends on key or leading silence. Each survives something that the others don't.
"""

import numpy as np

from encoders.notes import Notes
from encoders.pitches import ROLE_OF_PITCH, ROLES

PASSAGE_ONSETS = 6
TOUCH_NOTES = 5
STEPS_PER_BEAT = 4
# A track with fewer passages is in many others by chance.
FEWEST_PITCHED = 12
FEWEST_DRUMS = 100
FEWEST_TOUCH = 12
PLAYED_VELOCITIES = 16
# These two lie between the values that quantised music has, so that rounding can't tip it over.
CHORD_GAP = 0.145  # of the usual gap
_OFF_THE_TIE = 0.07  # of a step
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fewest_passages(notes: Notes) -> int:
    """How many on the grid, or by proportion, it takes to tell this track from others."""
    return FEWEST_DRUMS if notes.is_drum.all() else FEWEST_PITCHED


def on_the_grid(notes: Notes) -> np.ndarray:
    """Runs of onsets rounded to sixteenths, which loose playing leaves alone."""
    onset, pitch, drums = _leading_notes(notes)
    steps = onset * STEPS_PER_BEAT
    delay = np.angle(np.exp(2j * np.pi * steps).sum()) / (2 * np.pi)
    step = np.rint(steps - delay + _OFF_THE_TIE).astype(np.int64)
    starts = np.flatnonzero(np.diff(step, prepend=step[0] - 1))
    gaps = np.diff(step[starts], append=step[-1])
    return _runs(_sounds(pitch, starts, drums) + (gaps << len(ROLES)))


def by_proportion(notes: Notes) -> np.ndarray:
    """Runs of onsets with each gap as a multiple of the one before, which re-timing keeps."""
    onset, pitch, drums = _leading_notes(notes)
    gaps = np.diff(onset)
    # A median in which long gaps weigh more, so that the tiny ones within chords don't decide it.
    ordered = np.sort(gaps)
    weights = np.sqrt(ordered).cumsum()
    usual = ordered[np.searchsorted(weights, weights[-1] / 2)] if len(gaps) else 0
    starts = np.append(0, np.flatnonzero(gaps > CHORD_GAP * usual) + 1)
    ratios = np.rint(2 * np.diff(np.log2(np.diff(onset[starts])))).astype(np.int64)
    return _runs(_sounds(pitch, starts, drums)[1:-1] + (ratios << len(ROLES)))


def by_touch(notes: Notes) -> np.ndarray:
    """Runs of the velocities of one key or drum, which no change of timing reaches.

    They are a performance's own. Programmed music has none.
    """
    if len(np.unique(notes.velocity)) < PLAYED_VELOCITIES:
        return np.empty(0, np.uint32)
    order = np.argsort(notes.sound, kind="stable")
    sound = notes.sound[order]
    runs = np.lib.stride_tricks.sliding_window_view(notes.velocity[order], TOUCH_NOTES)
    of_one_key = sound[: len(runs)] == sound[TOUCH_NOTES - 1 :]
    varied = (np.diff(np.sort(runs)) != 0).sum(1) >= TOUCH_NOTES - 2
    return _hashes(runs[of_one_key & varied])


def _leading_notes(notes: Notes) -> tuple[np.ndarray, np.ndarray, bool]:
    """The onsets and pitches of the pitched notes, or else of the drums, and which it is."""
    drums = bool(notes.is_drum.all())
    kept = notes.is_drum == drums
    return notes.onset_beats[kept], notes.pitch[kept], drums


def _sounds(pitch: np.ndarray, starts: np.ndarray, drums: bool) -> np.ndarray:
    """For each chord, its drums or the top line's step."""
    if drums:
        return np.bitwise_or.reduceat(1 << ROLE_OF_PITCH[pitch].astype(np.int64), starts)
    top = np.maximum.reduceat(pitch, starts).astype(np.int64)
    return np.diff(top, prepend=top[0]) + 128


def _runs(events: np.ndarray) -> np.ndarray:
    starts = np.arange(max(len(events) - PASSAGE_ONSETS + 1, 0))
    return _hashes(events[starts[:, None] + np.arange(PASSAGE_ONSETS)])


def _hashes(runs: np.ndarray) -> np.ndarray:
    """Sorted, each once. Saved models hold these, so a change here needs a new model format."""
    hashes = np.zeros(len(runs), np.uint64)
    for events in runs.astype(np.uint64).T:
        hashes = (hashes + events) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    return np.unique((hashes >> np.uint64(32)).astype(np.uint32))
