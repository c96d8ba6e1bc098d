"""The beats of drumming: the file's own if it follows them, or else the network's."""

from dataclasses import replace

import numpy as np

from encoders.beats import pulse
from encoders.beats.network import FRAMES_PER_SECOND, PLACES, beat_chances
from encoders.beats.retiming import metres_of, on_beats, shifted
from encoders.beats.steady import with_offset_mended
from encoders.beats.tracking import Beats, beat_scores, refined, track_beats
from encoders.notes import Notes

LEAST_FIT = 0.3
LEAST_REPETITION = 0.6
LEAST_CERTAINTY = 0.4  # the network's mean chance of a beat, where beats were put
SHIFT_SECONDS = 40  # how much is heard to judge a late start
LEAST_SHIFT_GAIN = 1.2  # for each beat
LOOSENESS_BEATS = 0.1
SHIFTS_PER_BEAT = 24
MAX_TRACKED_SECONDS = 3600


def with_drummers_beats(notes: Notes, drums: Notes) -> Notes:
    """`drums` are those of `notes`, in General MIDI's pitches."""
    weights = drums.velocity.astype(float)
    fit = pulse.grid_fit(drums.onset_beats, weights)
    if fit >= LEAST_FIT and (
        len(notes.metres) > 1 or pulse.bar_repetition(drums) > LEAST_REPETITION
    ):
        return _with_its_own_tempo(notes, drums)
    seconds = drums.onset_seconds
    if seconds[-1] - seconds[0] <= MAX_TRACKED_SECONDS:
        beats, certainty = _tracked(drums)
        if _keeps_step(drums.tempo.beats(beats.seconds)):
            return _with_its_own_tempo(notes, drums)
        if certainty >= LEAST_CERTAINTY:
            bpm = 60 / np.median(np.diff(beats.seconds))
            remark = (
                "its notes don't follow its bars, so beats were found from the playing: "
                f"{beats.bar_beats}/4 at about {bpm:.0f} bpm"
            )
            metres = metres_of(beats.place, beats.bar_beats)
            return on_beats(notes, beats.seconds, metres, beats.place[0], remark)
    return notes if fit >= LEAST_FIT else replace(notes, bars_are="arbitrary")


def _heard(drums: Notes, longest: float) -> tuple[float, np.ndarray, np.ndarray]:
    """The time of the first frame, and for each frame the chances and the scores of a beat."""
    seconds = drums.onset_seconds
    start, own = seconds[0] - 0.3, seconds < seconds[0] + longest
    seconds = seconds[own] - start
    chances = beat_chances(seconds, drums.pitch[own], drums.velocity[own])
    return start, chances, beat_scores(chances, seconds)


def _tracked(drums: Notes) -> tuple[Beats, float]:
    start, chances, scores = _heard(drums, np.inf)
    beats = track_beats(scores)
    frame = np.rint(beats.seconds * FRAMES_PER_SECOND).astype(int)
    certainty = chances[frame[scores[frame].any(1)]].sum(1)
    seconds = refined(beats.seconds + start, drums.onset_seconds, drums.velocity.astype(float))
    return replace(beats, seconds=seconds), float(certainty.sum() / max(len(certainty), 1))


def _keeps_step(beats: np.ndarray) -> bool:
    """Whether found beats, given in the file's, stay in step with these or their half or double."""
    octaves = np.log2(np.median(np.diff(beats)))
    steadiness = np.abs(np.exp(4j * np.pi * beats).mean())
    return bool(abs(octaves - round(octaves)) < 0.02 and steadiness > 0.7)


def _with_its_own_tempo(notes: Notes, drums: Notes) -> Notes:
    """As it is, unless it starts between two bar lines and its beats plainly lie elsewhere."""
    if pulse.starts_on_a_bar_line(drums) or len(notes.metres) > 1:
        return notes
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
    if gains.max() - gains[shifts <= LOOSENESS_BEATS].max() < LEAST_SHIFT_GAIN:
        return notes
    shift = shifts[gains.argmax()]
    late = (drums.onset_beats - shift + 0.5) % 1 - 0.5
    if len(late := late[np.abs(late) < LOOSENESS_BEATS]):
        shift += np.median(late)
    return shifted(notes, shift)
