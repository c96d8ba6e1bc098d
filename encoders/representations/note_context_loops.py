"""The compiled loops that fill in `note_context`'s features, one window at a time."""

import numpy as np

from encoders.compiling import compiler
from encoders.representations import note_context_layout as layout
from encoders.representations.note_context_layout import (
    BAR_LAGS,
    BEAT_LAGS,
    GRID,
    LENGTHS,
    LONGEST_INTERVAL,
)

REMEMBERED_NOTES = 160
# A major scale from its tonic, with a little more weight on its chord.
_SCALE = np.array([110, 0, 105, 0, 105, 103, 0, 108, 0, 106, 0, 102])
_LENGTH_EDGES = np.sqrt(LENGTHS[:-1] * LENGTHS[1:])

compiled = compiler(globals(), layout)


@compiled
def describe_windows(
    notes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    first_steps: np.ndarray,
    values: np.ndarray,
) -> None:
    for window in range(len(starts)):
        own, steps = notes[starts[window] : ends[window]], values[first_steps[window] :]
        if steps.shape[1] == layout.WIDTH:
            _describe(own, steps)
            continue
        for is_drum in range(2):
            rows = np.flatnonzero(own[:, 7] == is_drum)
            apart = np.zeros((len(rows), steps.shape[1]), np.float32)
            if len(rows) > 0:
                _describe(own[rows], apart)
            for place in range(len(rows)):
                for cell in range(layout.WIDTH):
                    steps[rows[place], cell] = apart[place, cell]
                steps[rows[place], layout.WIDTH] = is_drum


@compiled
def _describe(notes: np.ndarray, steps: np.ndarray) -> None:
    length = _lengths(notes)
    _describe_notes(notes, length, steps)
    _describe_repeats(notes, length, steps)


@compiled
def _lengths(notes: np.ndarray) -> np.ndarray:
    """The time to the next onset, and for the last notes to the end of their bar."""
    onset, length = notes[:, 0], np.empty(len(notes), np.int64)
    following = onset[-1] - notes[-1, 2] + notes[-1, 3]
    for note in range(len(notes) - 1, -1, -1):
        if note + 1 < len(notes) and onset[note + 1] > onset[note]:
            following = onset[note + 1]
        length[note] = max(following - onset[note], 1)
    return length


@compiled
def _describe_notes(notes: np.ndarray, length: np.ndarray, steps: np.ndarray) -> None:
    pitches = notes[:, 5]
    tonic, mean_pitch = _tonic(pitches, length), pitches.mean()
    for note in range(len(notes)):
        _, bar, in_bar, bar_length, duration, pitch, role, is_drum = notes[note]
        step, end = steps[note], in_bar + length[note]
        if note:
            interval = min(max(pitch - pitches[note - 1], -LONGEST_INTERVAL), LONGEST_INTERVAL)
            step[layout.INTERVAL + LONGEST_INTERVAL + interval] = 1
        step[layout.LENGTH + np.searchsorted(_LENGTH_EDGES, length[note])] = 1
        step[layout.PLACE + in_bar % GRID // 2] = 1
        step[layout.BEAT + min(in_bar // GRID, 3)] = 1
        step[layout.BAR + (bar - notes[0, 1]) % 8] = 1
        step[layout.BAR_LENGTH + min(max(bar_length // GRID - 2, 0), 2)] = 1
        step[layout.DEGREE + (role if is_drum else (pitch - tonic) % 12)] = 1
        facts = step[layout.FACTS :]
        facts[0], facts[1], facts[2] = in_bar == 0, end == bar_length, end > bar_length
        facts[3], facts[4] = (pitch - pitches[-1]) % 12 == 0, note == len(notes) - 1
        facts[5] = length[note] - duration >= max(GRID // 4, 0.3 * length[note])  # then a rest
        facts[6] = (pitch - mean_pitch) / 8


@compiled
def _tonic(pitches: np.ndarray, length: np.ndarray) -> int:
    """Of the closest major scale. Counting from the first note breaks ties alike in any key."""
    time = np.zeros(12, np.int64)
    for note in range(len(pitches)):
        time[(pitches[note] - pitches[0]) % 12] += length[note]
    fit = np.zeros(12, np.int64)
    for tonic in range(12):
        for degree in range(12):
            fit[tonic] += _SCALE[degree] * time[(tonic + degree) % 12]
    return int(pitches[0] + fit.argmax())


@compiled
def _describe_repeats(notes: np.ndarray, length: np.ndarray, steps: np.ndarray) -> None:
    onset, bar, in_bar, pitch = notes[:, 0], notes[:, 1], notes[:, 2], notes[:, 5]
    # By how many notes back: the passage that has matched so far, exactly and in outline.
    matched = np.zeros((REMEMBERED_NOTES + 1, 2), np.int64)
    for note in range(1, len(notes)):
        step, interval = steps[note], pitch[note] - pitch[note - 1]
        for back in range(1, min(note, REMEMBERED_NOTES) + 1):
            earlier = note - back
            same_length, same_pitch = length[note] == length[earlier], pitch[note] == pitch[earlier]
            moved = pitch[earlier] - pitch[earlier - 1] if earlier else 1000
            same_motion = abs(interval - moved) <= 1 and np.sign(interval) == np.sign(moved)
            matched[back, 0] = (matched[back, 0] + 1) * (same_length and same_pitch)
            matched[back, 1] = (matched[back, 1] + 1) * (same_length and same_motion)

            beats, off_beat = divmod(onset[note] - onset[earlier], GRID)
            bars = (bar[note] - bar[earlier]) * (in_bar[note] == in_bar[earlier])
            if bars or (not off_beat and 0 < beats <= BEAT_LAGS):
                lag = min(bars, BAR_LAGS) - 1 if bars else BAR_LAGS + beats - 1
                for fact, holds in enumerate((True, same_length, same_pitch, same_motion)):
                    if holds:
                        step[layout.ECHO + 4 * lag + fact] = 1
            cell = layout.REPEAT + 2 * (0 if bars else 2 if off_beat else 1)
            for way in range(2):
                step[cell + way] = max(step[cell + way], matched[back, way])
        for cell in range(layout.REPEAT, layout.WIDTH):
            step[cell] = np.log1p(step[cell]) / 2
