"""Notes in the bars that they really follow."""

import numpy as np

from encoders.beats import pulse
from encoders.beats.drumming import with_drummers_beats
from encoders.beats.steady import with_steady_beats
from encoders.notes import Notes

FEWEST_CHORDS = 16
FEWEST_SECONDS = 6
LEAST_DRUMMING = 0.5  # of a band's length, for its drums to give the beats


def with_found_beats(notes: Notes, in_general_midi: Notes) -> Notes:
    """The very same notes if they follow their bars, or are too few to tell, or are a score.

    `in_general_midi` is the same track with its drums on the pitches that the network knows.
    """
    is_from_midi = notes.ticks_per_beat > 0
    if not is_from_midi or notes.bars_are != "stated" or not _can_be_judged(notes):
        return notes
    drums = in_general_midi
    if not drums.is_drum.any():
        return with_steady_beats(notes)
    if not drums.is_drum.all():
        drums = drums.changed(kept=drums.is_drum)
        if not _can_be_judged(drums) or _seconds(drums) < LEAST_DRUMMING * _seconds(notes):
            return with_steady_beats(notes)
    return with_drummers_beats(notes, drums)


def _can_be_judged(notes: Notes) -> bool:
    chords = pulse.chord_starts(notes.onset_seconds)
    return len(chords) >= FEWEST_CHORDS and _seconds(notes) >= FEWEST_SECONDS


def _seconds(notes: Notes) -> float:
    return float(np.ptp(notes.onset_seconds))
