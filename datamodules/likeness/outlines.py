"""A whole track in a few bytes that its copies share, whatever their silence, tempo, ticks or key.

A copy has exactly the same number of notes of each pitch, once it is moved to the same key. It has
nearly the same order and gaps: coarse ticks and a drifting tempo change each by a few percent,
where moving one note changes some by half or more. So the first is hashed, and the second is
sketched by a random projection, which keeps distances.

Saved models hold outlines, so a change here needs a new model format.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from encoders.notes import Notes

SKETCH_BYTES = 24
# A copy keeps either the beats or the sound, so there is a sketch in beats and one in seconds.
OUTLINE = np.dtype([("pitches", "<u4"), ("slack", "u1"), ("sketch", "u1", (2, SKETCH_BYTES))])

FEWEST_NOTES_IN_ANY_KEY = 8  # a lone chord or interval in another key is other music
DRIFT = 0.022
COARSEST_TICK_BEATS = 1 / 96
MOST_SLACK = 0.12
_UNIT = 0.004  # what 1 in a sketch stands for, as a root mean square over the notes
_FOLD = 1024
_BYTES = np.frombuffer(hashlib.shake_128(b"outline").digest(_FOLD * SKETCH_BYTES), np.uint8)
_PROJECTION = (_BYTES.reshape(_FOLD, SKETCH_BYTES) - 127.5) / (256 / np.sqrt(12))


def outlines(tracks: Sequence[Notes]) -> np.ndarray:
    return np.array([_outline(notes) for notes in tracks], OUTLINE)


def are_copies(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each pair of outlines, which broadcast."""
    # Sketches wrap around at 256, which only ever brings far ones closer by chance.
    apart = (one["sketch"][..., :, None, :] - other["sketch"][..., None, :, :]).view(np.int8)
    slack = np.maximum(one["slack"], other["slack"])
    distance = np.sqrt(np.square(apart, dtype=np.float32).mean(-1)).min((-2, -1))
    return (one["pitches"] == other["pitches"]) & (distance <= slack)


def _outline(notes: Notes) -> tuple[int, int, list[np.ndarray]]:
    sound, pitched = notes.sound, ~notes.is_drum
    if pitched.sum() >= FEWEST_NOTES_IN_ANY_KEY:
        sound = sound - pitched * sound[pitched].min()
    order = np.argsort(sound, kind="stable")
    pitches = int.from_bytes(hashlib.sha256(sound[order].tobytes()).digest()[:4])
    in_beats = _sketch(notes.onset_beats, order)
    in_seconds = _sketch(notes.onset_seconds, order) if len(notes.tempo.bpm) > 1 else in_beats
    # Rounding both ends of a gap moves it by 0.4 ticks, as a root mean square.
    rounding = 0.6 * COARSEST_TICK_BEATS / _pace(notes.onset_beats)
    slack = round(min(np.hypot(DRIFT, rounding), MOST_SLACK) / _UNIT)
    return pitches, slack, [in_beats, in_seconds]


def _pace(onsets: np.ndarray) -> float:
    """Twice the mean gap."""
    return float(2 * (onsets[-1] - onsets[0]) / len(onsets)) or 1.0


def _sketch(onsets: np.ndarray, by_pitch: np.ndarray) -> np.ndarray:
    time = (onsets - onsets[0]) / _pace(onsets)
    values = np.concatenate([_soft_ranks(time)[by_pitch], np.log1p(np.diff(time))])
    folded = np.bincount(np.arange(len(values)) % _FOLD, values)
    projected = folded @ _PROJECTION[: len(folded)] / np.sqrt(len(values))
    return np.rint(projected / _UNIT).astype(np.int64).astype(np.uint8)


def _soft_ranks(time: np.ndarray) -> np.ndarray:
    """How many notes come before each. Those within 1 of it count in part, so ties may swap."""
    edges = np.array([time + 1, time - 1])
    before = np.searchsorted(time, edges)
    time_since = before * edges - np.append(0, time.cumsum())[before]
    return (time_since[0] - time_since[1]) / 2
