"""A few of a corpus's tracks through a study's encoders, before any training."""

from functools import cache

from datamodules.batching.batches import EncodedTracks
from datamodules.corpus import Corpus
from datamodules.windows import cut_windows
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings
from lightning_modules.settings import RunSettings

SAMPLED_TRACKS = 12


class Samples:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._tracks = corpus.tracks[:: -(-len(corpus.tracks) // SAMPLED_TRACKS)]
        self._encoded = cache(self._encode)
        self._window_length = cache(self._measure)

    def window_length(self, settings: RunSettings) -> float:
        return self._window_length(settings.of_encoder(), settings.bars)

    def step_width(self, settings: RunSettings) -> int:
        return self._encoded(settings.of_encoder()).encoder.spec.width

    def _encode(self, settings: EncoderSettings) -> EncodedTracks:
        notes, names = [t.notes for t in self._tracks], [t.name for t in self._tracks]
        return EncodedTracks.encode(make_encoder(settings), notes, names)

    def _measure(self, settings: EncoderSettings, bars: int) -> float:
        windows = cut_windows([track.notes for track in self._tracks], bars)
        return float(self._encoded(settings).lengths(windows).mean())
