"""Machine learning on MIDI: parse, encode, run a study, and use its model. See docs/python.md."""

from typing import TYPE_CHECKING

from encoders.errors import InputError
from groovetree.api import (
    add_encoder,
    add_network,
    embed,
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
    similar,
    to_musicxml,
)

if TYPE_CHECKING:
    from groovetree.estimator import Classifier

__all__ = [
    "Classifier",
    "InputError",
    "add_encoder",
    "add_network",
    "embed",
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
    "similar",
    "to_musicxml",
]


def __getattr__(name: str) -> type:
    if name != "Classifier":
        raise AttributeError(f"module 'groovetree' has no attribute '{name}'")
    from groovetree.estimator import Classifier  # scikit-learn and torch take seconds to import

    return Classifier
