"""Machine learning on MIDI: parse, encode, run a study, and use its model. See docs/python.md."""

from encoders.errors import InputError
from groovetree.api import (
    encode,
    evaluate,
    features,
    find_beats,
    inspect,
    load_corpus,
    load_model,
    parse,
    predict,
    read,
    run_study,
    to_musicxml,
)

__all__ = [
    "InputError",
    "encode",
    "evaluate",
    "features",
    "find_beats",
    "inspect",
    "load_corpus",
    "load_model",
    "parse",
    "predict",
    "read",
    "run_study",
    "to_musicxml",
]
