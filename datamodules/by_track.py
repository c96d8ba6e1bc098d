"""Arrays that are computed from each of many tracks, and cached unless the tracks are few."""

from collections.abc import Callable, Sequence

import numpy as np

from datamodules.cache import Arrays, key_of, stored_in_parts
from encoders.notes import Notes

NOTES_IN_A_PART = 60_000
NOTES_PER_TRACK = 500  # what a track costs besides its notes


def is_large(tracks: Sequence[Notes]) -> bool:
    return sum(map(len, tracks)) > NOTES_IN_A_PART


def tracks_key(tracks: Sequence[Notes]) -> str:
    return key_of("".join(notes.content_digest for notes in tracks))


def by_track(
    tracks: Sequence[Notes], compute: Callable[[range], Arrays], recipe: object, what: str
) -> Arrays:
    """`compute` takes some tracks' numbers. `recipe` is all else that its result depends on."""
    if not is_large(tracks):
        return compute(range(len(tracks)))
    part = np.cumsum([len(notes) + NOTES_PER_TRACK for notes in tracks]) // NOTES_IN_A_PART
    edges = [*np.flatnonzero(np.diff(part, prepend=-1)).tolist(), len(tracks)]
    key = key_of(recipe, tracks_key(tracks))
    return stored_in_parts(key, len(edges) - 1, lambda n: compute(range(*edges[n : n + 2])), what)
