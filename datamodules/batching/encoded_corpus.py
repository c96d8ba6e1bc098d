"""A whole corpus through an encoder."""

import numpy as np

from datamodules.batching.batches import EncodedTracks
from datamodules.corpus import Corpus
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings


def encode_corpus(
    corpus: Corpus, settings: EncoderSettings, trained: np.ndarray | None = None
) -> EncodedTracks:
    """An encoder that learns does so from the `trained` tracks."""
    encoder = make_encoder(settings)
    if encoder.learns and trained is not None:
        encoder.use(encoder.learn(corpus.notes_of(trained)))
    notes, names = [t.notes for t in corpus.tracks], [t.name for t in corpus.tracks]
    return EncodedTracks.encode(encoder, notes, names)
