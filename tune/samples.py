"""A few of a corpus's tracks through a study's encoders, before any training."""

import hashlib
from functools import cache

from datamodules.corpus import Corpus
from encoders.encoder import Encoded, EncoderSettings
from encoders.errors import naming
from encoders.registry import make_encoder
from tune.config import Study
from tune.variants import variants

SAMPLED_TRACKS = 12


class Samples:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._tracks = corpus.tracks[:: -(-len(corpus.tracks) // SAMPLED_TRACKS)]
        self._encoded = cache(self._encode)

    def steps_per_bar(self, encoder: str) -> float:
        encoded = self._encoded(encoder)
        return len(encoded.values) / (len(encoded.bar_starts) - 1)

    def fingerprint(self, study: Study) -> str:
        """Of the data and of how it is encoded: someone who edits an encoder needs new runs."""
        names = {variant.settings.encoder for variant in variants(study, study.settings)}
        digest = hashlib.sha256(self.corpus.fingerprint.encode())
        for name in sorted(names | {str(name) for name in study.search.get("encoder", [])}):
            for array in vars(self._encoded(name)).values():
                digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()

    def _encode(self, name: str) -> Encoded:
        encoder, parts = make_encoder(EncoderSettings(encoder=name)), []
        for track in self._tracks:
            with naming(track.name):
                parts.append(encoder.encode(track.notes))
        return Encoded.join(parts)
