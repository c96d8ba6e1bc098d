"""How much work a corpus is: its size, and a few of its tracks through a study's encoders."""

from functools import cache, cached_property

import numpy as np

from datamodules.batching.batches import EncodedTracks
from datamodules.corpus import MAX_SCORED_WINDOWS, Corpus
from datamodules.windows import scored_windows, whole_tracks
from encoders.encoder import Encoder
from encoders.profiles.hearing import Hearing
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings
from lightning_modules.networks.network import bucket_size_of
from lightning_modules.settings import RunSettings

SAMPLED_TRACKS = 24
SAMPLED_BARS = 40
SAMPLED_BATCHES = 20
NOTES_AT_ONCE_IN_A_MELODY = 1.1


class Samples:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.notes = np.array([len(track.notes) for track in corpus.tracks])
        self.bars = np.array([t.notes.bar_count - t.notes.bar[0] for t in corpus.tracks])
        # Spread evenly over the bars, as windows are.
        places = (np.arange(SAMPLED_TRACKS) + 0.5) / SAMPLED_TRACKS * self.bars.sum()
        chosen = [corpus.tracks[n] for n in np.searchsorted(self.bars.cumsum(), places)]
        self._names, self._tracks = [track.name for track in chosen], []
        for notes in (track.notes for track in chosen):
            first = max((notes.bar[0] + notes.bar_count - SAMPLED_BARS) // 2, 0)
            first = notes.bar[np.searchsorted(notes.bar, first)]
            start, end = np.searchsorted(notes.bar, [first, first + SAMPLED_BARS])
            self._tracks.append(notes.excerpt(start, end))
        self._encoded = cache(self._encode)
        self.padded_lengths = cache(self._padded_lengths)

    def suit(self, music: str) -> bool:
        return music in ("", *self._music)

    def encoder(self, settings: RunSettings) -> Encoder:
        return self._encoded(settings.of_encoder()).encoder

    def steps(self, settings: RunSettings) -> float:
        """Of the whole corpus."""
        steps = self._encoded(settings.of_encoder()).lengths(whole_tracks(self._tracks)).sum()
        return float(self.bars.sum() * steps / sum(notes.bar_count for notes in self._tracks))

    def windows_in_a_pass(self, settings: RunSettings) -> int:
        """That don't overlap."""
        if settings.window == "notes":
            return int(np.ceil(self.notes / settings.notes).sum())
        return int(np.ceil(self.bars / settings.bars).sum())

    def scored_window_count(self, settings: RunSettings, share: float) -> float:
        """Of a part that has this share of the corpus."""
        if settings.window == "track":
            return share * len(self.notes)
        if settings.window == "notes":
            hops = (self.notes - settings.notes) / (settings.notes // 2)
        else:
            hops = (self.bars - settings.bars) / min(settings.hop, settings.bars)
        count = share * (np.ceil(hops).clip(0) + 1).sum()
        return max(
            min(count, MAX_SCORED_WINDOWS), min(count, share * self.windows_in_a_pass(settings))
        )

    @cached_property
    def _music(self) -> tuple[str, ...]:
        if self.corpus.instrument == "drums":
            return ("drums",)
        at_once = [len(notes) / max(len(Hearing(notes).firsts), 1) for notes in self._tracks]
        is_melodic = np.median(at_once) < NOTES_AT_ONCE_IN_A_MELODY
        return ("pitched", "melodies") if is_melodic else ("pitched",)

    def _encode(self, settings: EncoderSettings) -> EncodedTracks:
        return EncodedTracks.encode(make_encoder(settings), self._tracks, self._names)

    def _padded_lengths(self, settings: RunSettings) -> np.ndarray:
        """Of the windows of some batches, each as long as the longest in its bucket."""
        windows = scored_windows(self._tracks, settings)
        lengths = self._encoded(settings.of_encoder()).lengths(windows)
        size = bucket_size_of(settings.network)(settings.batch_size, lengths.mean())
        drawn = np.random.default_rng(0).choice(lengths, (SAMPLED_BATCHES, settings.batch_size))
        last_of_bucket = np.arange(settings.batch_size) // size * size + size - 1
        return np.sort(drawn).take(last_of_bucket, 1, mode="clip").astype(float)
