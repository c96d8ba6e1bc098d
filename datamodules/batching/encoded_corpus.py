"""A whole corpus through an encoder, once for all workers and later studies."""

import uuid

import numpy as np

from datamodules.batching.batches import EncodedTracks, packed_steps
from datamodules.batching.sparse_rows import sparsely
from datamodules.by_track import by_track
from datamodules.cache import Arrays, code_key, key_of
from datamodules.corpus import Corpus
from encoders.encoder import Encoder
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings

SPARSE_FROM_NOTES = 1_000_000  # under this, rows that are stored whole are small, and quicker
_THIS_PROCESS = uuid.uuid4().hex


def encode_corpus(
    corpus: Corpus, settings: EncoderSettings, trained: np.ndarray | None = None
) -> EncodedTracks:
    """An encoder that learns does so from the `trained` tracks."""
    encoder = make_encoder(settings)
    if encoder.learns and trained is not None:
        encoder.use(encoder.learn(corpus.notes_of(trained)))
    tracks, names = [t.notes for t in corpus.tracks], [t.name for t in corpus.tracks]
    is_large = sum(map(len, tracks)) > SPARSE_FROM_NOTES

    def encode(numbers: range) -> Arrays:
        own = slice(numbers.start, numbers.stop)
        steps = packed_steps(encoder, tracks[own], names[own])
        return sparsely(steps) if encoder.is_sparse and is_large else steps

    return EncodedTracks(encoder, by_track(tracks, encode, encoder_key(encoder), "encoding"))


def encoder_key(encoder: Encoder) -> str:
    """There is no telling what a plug-in depends on, so no other process uses its steps."""
    is_ours = type(encoder).__module__.startswith("encoders.")
    code = code_key("encoders", "datamodules/batching", "datamodules/windows.py")
    learnt = (array.tobytes() for array in encoder.learnt.values())
    whose = "" if is_ours else (_THIS_PROCESS, id(type(encoder)))
    return key_of(code, whose, encoder.settings.of_encoder(), *learnt)
