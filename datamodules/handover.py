"""A corpus for another process of this machine. Notes that are in the cache go by their place."""

import io
import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from datamodules.cache import mapped
from datamodules.corpus import Collection
from datamodules.loading.notes_cache import unpacked
from encoders.errors import InputError
from encoders.notes import Notes


def pickled(message: object, corpus: Collection) -> bytes:
    """`message` holds the corpus, as it was loaded but for its vectors."""
    entry = corpus.cache_entry
    places = {id(track.notes): track.file_key for track in corpus.tracks if track.file_key}

    class ByPlace(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if key := places.get(id(value)):
                return _from_cache, (entry, key, value.vector if len(value.vector) else None)
            return NotImplemented

    is_stored = entry is not None and mapped(entry) is not None
    (ByPlace if is_stored else pickle.Pickler)(stream := io.BytesIO()).dump(message)
    return stream.getvalue()


def _from_cache(entry: Path, key: str, vector: np.ndarray | None) -> Notes:
    notes = _notes_in(entry).get(key)
    if not isinstance(notes, Notes):
        raise InputError("the cache was emptied while the study ran; run the command again")
    return notes if vector is None else replace(notes, vector=vector)


@cache
def _notes_in(entry: Path) -> dict[str, Notes | str]:
    return unpacked(mapped(entry))
