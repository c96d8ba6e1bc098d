"""A few of a corpus's tracks through a study's encoders, before any training."""

import hashlib
from functools import cache

from datamodules.batching.batches import EncodedTracks
from datamodules.corpus import Corpus
from datamodules.windows import cut_windows
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings
from lightning_modules.settings import RunSettings
from tune.definition.models import variants
from tune.definition.schema import Study, changed

SAMPLED_TRACKS = 12


class Samples:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._tracks = corpus.tracks[:: -(-len(corpus.tracks) // SAMPLED_TRACKS)]
        self._encoded = cache(self._encode)
        self._window_length = cache(self._measure)

    def window_length(self, settings: RunSettings) -> float:
        return self._window_length(settings.of_encoder(), settings.bars)

    def fingerprint(self, study: Study) -> str:
        """Of the data and of how it is encoded: someone who edits an encoder needs new runs."""
        searched = [
            changed(study.settings, {"encoder": e}) for e in study.search.get("encoder", [])
        ]
        used = [variant.settings for variant in variants(study, study.settings)] + searched
        digest = hashlib.sha256(self.corpus.fingerprint.encode())
        for settings in dict.fromkeys(settings.of_encoder() for settings in used):
            for array in vars(self._encoded(settings).encoded).values():
                digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()

    def _encode(self, settings: EncoderSettings) -> EncodedTracks:
        notes, names = [t.notes for t in self._tracks], [t.name for t in self._tracks]
        return EncodedTracks.encode(make_encoder(settings), notes, names)

    def _measure(self, settings: EncoderSettings, bars: int) -> float:
        windows = cut_windows([track.notes for track in self._tracks], bars)
        return float(self._encoded(settings).lengths(windows).mean())
