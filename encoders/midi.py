"""Notes to a standard MIDI file."""

from pathlib import Path
from typing import Any

import numpy as np
import symusic

from encoders.errors import InputError
from encoders.notes import Notes

# Divisible by 8 and by 27, so that every position the grammar can reach is a whole tick.
WRITTEN_TICKS_PER_BEAT = 1080
MAX_NUMERATOR = 255
DENOMINATORS = (1, 2, 4, 8, 16, 32, 64)
SLOWEST_BPM, FASTEST_BPM = 60e6 / (2**24 - 1), 60e6


def write_midi(notes: Notes, path: Path) -> None:
    path.write_bytes(midi_bytes(notes))


def midi_bytes(notes: Notes) -> bytes:
    return symusic_score(notes).dumps_midi()


def symusic_score(notes: Notes) -> Any:
    """A track for each part and program. The pedal is not written."""
    score: Any = symusic.Score(WRITTEN_TICKS_PER_BEAT)
    for start, bpm in zip(notes.tempo.start_beats, notes.tempo.bpm, strict=True):
        if not SLOWEST_BPM <= bpm <= FASTEST_BPM:
            raise InputError(f"MIDI can't hold its tempo of {bpm:g} bpm; give it a usual one")
        score.tempos.append(symusic.Tempo(int(_ticks(start)), mspq=round(60e6 / bpm)))
    for metre in notes.metres:
        if metre.numerator > MAX_NUMERATOR or metre.denominator not in DENOMINATORS:
            raise InputError(f"MIDI can't hold its bar in {metre}; give that bar a usual metre")
        tick = int(_ticks(metre.start_beats))
        score.time_signatures.append(
            symusic.TimeSignature(tick, metre.numerator, metre.denominator)
        )
    kinds, kind = np.unique(
        np.c_[notes.part, notes.program, notes.is_drum], axis=0, return_inverse=True
    )
    for number, (part, program, is_drum) in enumerate(kinds.tolist()):
        own = kind == number
        track: Any = symusic.Track(notes.part_names[part], program, bool(is_drum))
        track.notes = symusic.Note.from_numpy(
            _ticks(notes.onset_beats[own]),
            np.maximum(_ticks(notes.duration_beats[own]), 1),
            notes.pitch[own].astype(np.int8),
            notes.velocity[own].astype(np.int8),
        )
        score.tracks.append(track)
    return score


def _ticks(beats: Any) -> Any:
    return np.rint(beats * WRITTEN_TICKS_PER_BEAT).astype(np.int32)
