"""The beats of drumming: the file's own if it follows them, or else the network's."""

from dataclasses import replace

import numpy as np

from encoders.beats import pulse
from encoders.beats.network import FRAMES_PER_SECOND, PLACES, beat_chances
from encoders.beats.retiming import metres_of, on_found_beats, shifted
from encoders.beats.steady import with_offset_mended
from encoders.beats.tracking import Beats, beat_scores, refined, track_beats
from encoders.notes import Notes

LEAST_FIT = 0.3
LEAST_REPETITION = 0.6
FEW_BEATS = 32
# The network's mean chance of a beat, where beats were put.
LEAST_CERTAINTY, CLEAR_CERTAINTY = 0.4, 0.7
IN_STEP = 0.7
MAX_TRACKED_SECONDS = 3600
SHIFT_SECONDS = 30  # how much is heard to judge a late start
LOOSENESS_BEATS = 0.1
SHIFTS_PER_BEAT = 24
# What moving the bar lines must gain for each beat: if the first hit is then on one, if it is on
# none either way, and if it is on one now.
TO_FIRST_HIT_GAIN, SHIFT_GAIN, FROM_FIRST_HIT_GAIN = 1.0, 2.0, 3.0


def with_drummers_beats(notes: Notes, drums: Notes) -> Notes:
    """`drums` are those of `notes`, in General MIDI's pitches."""
    pulses = pulse.pulses(drums.onset_beats, drums.velocity.astype(float))
    best = pulses[np.abs(pulses).argmax()]
    is_on_a_grid, has_one_metre = abs(best) >= LEAST_FIT, len(notes.metres) == 1
    if is_on_a_grid and has_one_metre:
        if pulse.has_a_backbeat(drums):
            return notes
        if _has_its_own_tempo(drums) or _starts_in_step(drums):
            return _with_its_own_tempo(notes, drums)
    elif is_on_a_grid and best.real > abs(best) / 2 and pulses[0].real > 0:
        return notes
    return _with_tracked_beats(notes, drums, is_on_a_grid)


def _with_tracked_beats(notes: Notes, drums: Notes, is_on_a_grid: bool) -> Notes:
    if np.ptp(drums.onset_seconds) > MAX_TRACKED_SECONDS:
        return notes if is_on_a_grid else replace(notes, bars_are="arbitrary")
    beats, certainty = _tracked(drums)
    step = _step_with(drums.tempo.beats(beats.seconds))
    if len(notes.metres) == 1 and abs(step) > IN_STEP:
        return _with_its_own_tempo(notes, drums)
    if step.real > 0.5:
        return notes
    is_short = len(beats.seconds) < FEW_BEATS  # such as a fill
    looks_right = (is_short or is_on_a_grid) and pulse.starts_on_a_bar_line(drums)
    if certainty < (CLEAR_CERTAINTY if looks_right else LEAST_CERTAINTY):
        return notes if is_short or is_on_a_grid else replace(notes, bars_are="arbitrary")
    metres = metres_of(beats.place, beats.bar_beats)
    return on_found_beats(notes, beats.seconds, metres, beats.place[0])


def _has_its_own_tempo(drums: Notes) -> bool:
    first = pulse.chord_starts(drums.onset_seconds)
    beats = drums.onset_beats[first]
    if not pulse.has_plain_values(beats, np.add.reduceat(drums.velocity, first, dtype=float)):
        return False
    return pulse.is_quantised(beats) or pulse.bar_repetition(drums) > LEAST_REPETITION


def _starts_in_step(drums: Notes) -> bool:
    """Of a long track on a grid, which this spares being tracked to its end."""
    if np.ptp(drums.onset_seconds) < 2 * SHIFT_SECONDS:
        return False
    start = drums.changed(kept=drums.onset_seconds < drums.onset_seconds[0] + SHIFT_SECONDS)
    if np.ptp(start.onset_seconds) < SHIFT_SECONDS / 2:
        return False
    return abs(_step_with(drums.tempo.beats(_tracked(start)[0].seconds))) > IN_STEP


def _heard(drums: Notes, longest: float) -> tuple[float, np.ndarray, np.ndarray]:
    """The time of the first frame, and for each frame the chances and the scores of a beat."""
    seconds = drums.onset_seconds
    start, own = seconds[0] - 0.3, seconds < seconds[0] + longest
    seconds = seconds[own] - start
    chances = beat_chances(seconds, drums.pitch[own], drums.velocity[own])
    return start, chances, beat_scores(chances, seconds)


def _tracked(drums: Notes) -> tuple[Beats, float]:
    start, chances, scores = _heard(drums, np.inf)
    beats = track_beats(scores, drums.onset_seconds[0] - start)
    frame = np.rint(beats.seconds * FRAMES_PER_SECOND).astype(int)
    certainty = chances[frame[scores[frame].any(1)]].sum(1)
    seconds = refined(beats.seconds + start, drums.onset_seconds, drums.velocity.astype(float))
    return replace(beats, seconds=seconds), float(certainty.sum() / max(len(certainty), 1))


def _step_with(beats: np.ndarray) -> complex:
    """The mean phase of found beats against the file's half beats. 0 if their tempi differ."""
    octaves = np.log2(np.median(np.diff(beats)))
    return np.exp(4j * np.pi * beats).mean() if abs(octaves - round(octaves)) < 0.02 else 0j


def _with_its_own_tempo(notes: Notes, drums: Notes) -> Notes:
    """As it is, unless its beats plainly lie elsewhere. It has one metre."""
    is_in_place = pulse.starts_on_a_bar_line(drums)
    if is_in_place and drums.bar_lines_seconds[-1] - drums.onset_seconds[0] < 2 * SHIFT_SECONDS:
        return notes  # a loop may be as odd as it likes
    if str(metre := notes.metres[0]) not in ("4/4", "2/2", "3/4"):
        return with_offset_mended(notes)
    bar = int(metre.bar_beats)
    start, _, scores = _heard(drums, SHIFT_SECONDS)
    first, last = drums.tempo.beats(start + np.array([0, len(scores) - 1]) / FRAMES_PER_SECOND)
    shifts = np.arange(bar * SHIFTS_PER_BEAT) / SHIFTS_PER_BEAT - LOOSENESS_BEATS
    numbers = np.arange(np.floor(first) - bar, last + 1).astype(int)
    beats = shifts[:, None] + numbers
    frame = np.rint((drums.tempo.seconds(beats) - start) * FRAMES_PER_SECOND).astype(int)
    inside = (frame >= 0) & (frame < len(scores))
    own = scores[frame * inside, PLACES.index((0, bar)) + numbers % bar]
    gains = (own * inside).sum(1) / inside.sum(1).clip(1)
    to_first_hit = np.abs((drums.onset_beats[0] - shifts + bar / 2) % bar - bar / 2)
    needed = np.where(to_first_hit < 1.5 * LOOSENESS_BEATS, TO_FIRST_HIT_GAIN, SHIFT_GAIN)
    is_moved = shifts > LOOSENESS_BEATS
    gains -= is_moved * (FROM_FIRST_HIT_GAIN if is_in_place else needed)
    if not is_moved[gains.argmax()]:
        return notes
    shift = shifts[gains.argmax()]
    late = (drums.onset_beats - shift + 0.5) % 1 - 0.5
    if len(late := late[np.abs(late) < LOOSENESS_BEATS]):
        shift += np.median(late)
    return shifted(notes, shift)
