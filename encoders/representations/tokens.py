"""MidiTok's tokenisations (Fradet et al. 2021): MIDI-Like, REMI, Structured and TSD.

Two of its defaults are changed: the drum range, which drops Groove's pitches 22 and 26, and the
grid of 8 per beat, which has no triplets. Structured shortens a rest to at most 12 beats.
REMI has no metre tokens: a bar of any metre starts with a bar token, and so does its fifth beat.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import symusic

from encoders.encoder import Encoded, Encoder, Spec
from encoders.notes import Notes
from encoders.pitches import DRUM_NAMES, EXACT, HIGHEST_KEY, LOWEST_KEY
from encoders.representations.byte_pairs import BytePairs, learn_merges
from encoders.representations.configured_tokens import configured_tokenizer, configured_tokens
from encoders.settings import EncoderSettings

# By column. In one stream with the keys, the drums need pitches of their own.
_TOKEN_PITCHES = {
    "drums": np.array(list(DRUM_NAMES)),
    "pitched": np.arange(LOWEST_KEY, HIGHEST_KEY + 1),
    "all": np.arange(len(EXACT["all"])),
}
_HIT_TOKENS = ("PitchDrum_", "DrumOn_", "Pitch_", "NoteOn_")
_TIME_TOKENS = ("TimeShift_", "Position_", "Bar_")


class Tokens(Encoder):
    scheme: str
    seconds_per_step = 3e-6

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.drums = settings.instrument == "drums"
        self._pitches = _TOKEN_PITCHES[settings.instrument].astype(np.int8)
        make = configured_tokenizer if settings.miditok else _tokenizer
        self.tokenizer = make(self.scheme, settings.of_encoder())
        self._merging: BytePairs | None = None
        self.spec = Spec(vocabulary=len(self.tokenizer))
        self.names = sorted(self.tokenizer.vocab, key=self.tokenizer.vocab.get)
        self._is_hit = np.array([name.startswith(_HIT_TOKENS) for name in self.names])
        self._is_time = np.array([name.startswith(_TIME_TOKENS) for name in self.names])

    @property
    def learns(self) -> bool:
        return bool(self.settings.bpe)

    def learn(self, tracks: Sequence[Notes]) -> dict[str, np.ndarray]:
        plain = list(map(self._unmerged, tracks))
        return {"merges": learn_merges(plain, len(self.tokenizer), self.settings.bpe)}

    def use(self, learnt: dict[str, np.ndarray]) -> None:
        super().use(learnt)
        self._merging = BytePairs(learnt["merges"], len(self.tokenizer))
        self.spec = Spec(vocabulary=self._merging.vocabulary)

    def encode(self, notes: Notes) -> Encoded:
        plain = self._unmerged(notes)
        return self._merging.merged(plain) if self._merging else plain

    def _unmerged(self, notes: Notes) -> Encoded:
        if self.settings.miditok:
            return configured_tokens(self.tokenizer, notes)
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
        grid = self.settings.token_grid
        lines = np.rint(notes.bar_lines_beats * grid)
        first_bar = np.searchsorted(notes.bar_lines_beats, notes.onset_beats[0], side="right") - 1
        ticks = np.floor(notes.onset_beats * grid + 0.5)
        track: Any = symusic.Track(is_drum=self.drums)
        track.notes = symusic.Note.from_numpy(
            self._place(ticks - lines[first_bar], lines[first_bar:] - lines[first_bar]).astype(
                np.int32
            ),
            np.rint(notes.duration_beats * grid).clip(1, 2**20).astype(np.int32),
            self._pitches[self.columns.of_pitch[notes.sound]],
            notes.velocity.astype(np.int8),
        )
        score: Any = symusic.Score(grid)
        score.tracks.append(track)
        return score

    def _place(self, ticks: np.ndarray, bar_lines: np.ndarray) -> np.ndarray:
        return ticks


class MidiLike(Tokens):
    scheme = "MIDILike"


class Remi(Tokens):
    scheme = "REMI"

    def _place(self, ticks: np.ndarray, bar_lines: np.ndarray) -> np.ndarray:
        """Start each bar on one of the 4/4 bar lines that MidiTok counts."""
        four_beats = 4 * self.settings.token_grid
        starts = np.append(0, np.cumsum(np.ceil(np.diff(bar_lines) / four_beats))) * four_beats
        bar = np.searchsorted(bar_lines, ticks, side="right") - 1
        return starts[bar] + ticks - bar_lines[bar]


class Structured(Tokens):
    scheme = "Structured"


class Tsd(Tokens):
    scheme = "TSD"


@cache
def _tokenizer(scheme: str, settings: EncoderSettings) -> Any:
    import miditok  # slow to import, and only these encoders need it

    grid, instrument = settings.token_grid, settings.instrument
    kit, drums = (min(DRUM_NAMES), max(DRUM_NAMES)), instrument == "drums"
    lowest, *_, highest = _TOKEN_PITCHES[instrument].tolist()
    config = miditok.TokenizerConfig(
        pitch_range=(kit[0], kit[0] + 1) if drums else (lowest, highest),
        use_pitchdrum_tokens=drums,
        drums_pitch_range=kit,
        beat_res={(0, 4): grid, (4, 12): 4},
        use_time_signatures=False,
        special_tokens=["PAD"],
    )
    return getattr(miditok, scheme)(config)
