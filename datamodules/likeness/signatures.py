"""What a saved model keeps of each track that it has seen, to know it again in another form."""

from collections.abc import Sequence

import numpy as np

from datamodules.likeness import passages
from datamodules.likeness.outlines import OUTLINE, are_copies, outlines
from encoders.notes import Notes
from encoders.ranges import unrolled

SAMPLED_PASSAGES = 12
FOUND_BY_TOUCH = 7
FOUND_BY_PROPORTION = 10  # more, as variants of a tune share many
# The outline knows a copy. The sample knows one that has lost or gained a few notes; it is all
# zeros for a track with too few passages.
SIGNATURE = np.dtype([("outline", OUTLINE), ("passages", "<u4", SAMPLED_PASSAGES)])


def signatures(tracks: Sequence[Notes]) -> np.ndarray:
    signed = np.zeros(len(tracks), SIGNATURE)
    signed["outline"] = outlines(tracks)
    for sample, notes in zip(signed["passages"], tracks, strict=True):
        own = passages.by_touch(notes)
        if len(own) < SAMPLED_PASSAGES:
            own = passages.by_proportion(notes)
            if len(own) < max(2 * SAMPLED_PASSAGES, passages.fewest_passages(notes)):
                continue
        sample[:] = own[:SAMPLED_PASSAGES]  # the lowest hashes lie all over the track
    return signed


def have_signatures(tracks: Sequence[Notes], known: np.ndarray) -> list[bool]:
    """Whether each track is a copy of a known one, or has most of its passages."""
    known = known[np.argsort(known["outline"]["pitches"])]
    pitches = np.ascontiguousarray(known["outline"]["pitches"])
    owner, place = np.nonzero(known["passages"])
    order = np.argsort(known["passages"][owner, place])
    owner, sampled = owner[order], known["passages"][owner, place][order]

    def most_found(own: np.ndarray) -> int:
        return int(np.unique(owner[_places(sampled, own)], return_counts=True)[1].max(initial=0))

    def is_copy(outline: np.ndarray) -> bool:
        alike = known["outline"][_places(pitches, outline["pitches"])]
        return bool(are_copies(alike, outline).any())

    return [
        bool(
            is_copy(outlines([notes]))
            or most_found(passages.by_touch(notes)) >= FOUND_BY_TOUCH
            or most_found(passages.by_proportion(notes)) >= FOUND_BY_PROPORTION
        )
        for notes in tracks
    ]


def _places(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Every place in a sorted array that has one of the wanted values."""
    starts = np.searchsorted(ordered, wanted, side="left")
    counts = np.searchsorted(ordered, wanted, side="right") - starts
    return unrolled(starts, counts)[1]
