"""MidiTok's tokenisations (Fradet et al. 2021): MIDI-Like, REMI, Structured and TSD.

Two of its defaults are changed: the drum range, which drops Groove's pitches 22 and 26, and the
grid of 8 per beat, which has no triplets. Structured shortens a rest to at most 12 beats.
"""

from functools import cache
from typing import Any

import numpy as np
import symusic

from encoders.drum_kit import DRUM_NAMES, DRUM_OF_PITCH
from encoders.encoder import Encoded, Encoder, EncoderSettings, Spec
from encoders.notes import Notes

_KIT_PITCH = np.array(list(DRUM_NAMES), np.int8)[DRUM_OF_PITCH]
_HIT_TOKENS = ("PitchDrum_", "DrumOn_")
_TIME_TOKENS = ("TimeShift_", "Position_", "Bar_")


class Tokens(Encoder):
    scheme: str

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.tokenizer = _tokenizer(self.scheme, settings.token_grid)
        self.spec = Spec(vocabulary=len(self.tokenizer))
        self.names = sorted(self.tokenizer.vocab, key=self.tokenizer.vocab.get)
        self._is_hit = np.array([name.startswith(_HIT_TOKENS) for name in self.names])
        self._is_time = np.array([name.startswith(_TIME_TOKENS) for name in self.names])

    def encode(self, notes: Notes) -> Encoded:
        [sequence] = self.tokenizer.encode(self._score(notes))
        ids = np.array(sequence.ids, np.int32)
        hits = np.flatnonzero(self._is_hit[ids])
        assert len(hits) == len(notes), "MidiTok dropped a hit"
        # A bar begins with the time tokens that lead up to its first hit.
        after_other = np.maximum.accumulate(np.arange(1, len(ids) + 1) * ~self._is_time[ids])
        hit_starts = np.append(np.append(0, after_other)[hits], len(ids))
        return Encoded(ids, hit_starts[np.searchsorted(notes.bar, np.arange(notes.bar_count + 1))])

    def _score(self, notes: Notes) -> Any:
        """Already on the grid, so MidiTok keeps the notes' order, and without silent first bars."""
        grid, lines = self.settings.token_grid, notes.bar_lines_beats
        start = lines[np.searchsorted(lines, notes.onset_beats[0], side="right") - 1]
        track: Any = symusic.Track(is_drum=True)
        track.notes = symusic.Note.from_numpy(
            np.floor((notes.onset_beats - start) * grid + 0.5).astype(np.int32),
            np.maximum(np.rint(notes.duration_beats * grid), 1).astype(np.int32),
            _KIT_PITCH[notes.pitch],
            notes.velocity.astype(np.int8),
        )
        score: Any = symusic.Score(grid)
        score.tracks.append(track)
        return score


class MidiLike(Tokens):
    scheme = "MIDILike"


class Remi(Tokens):
    scheme = "REMI"

    def encode(self, notes: Notes) -> Encoded:
        notes.require_metre("4/4", "REMI's bar tokens")
        return super().encode(notes)


class Structured(Tokens):
    scheme = "Structured"


class Tsd(Tokens):
    scheme = "TSD"


@cache
def _tokenizer(scheme: str, grid: int) -> Any:
    import miditok  # slow to import, and only these encoders need it

    kit = (min(DRUM_NAMES), max(DRUM_NAMES))
    config = miditok.TokenizerConfig(
        pitch_range=(kit[0], kit[0] + 1),  # pitched notes never occur
        drums_pitch_range=kit,
        beat_res={(0, 4): grid, (4, 12): 4},
        use_time_signatures=False,
        special_tokens=["PAD"],
    )
    return getattr(miditok, scheme)(config)
