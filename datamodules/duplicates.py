"""Tracks that are nearly the same music, and so must not be on two sides of a split.

Two tracks are near-duplicates if one has most of the other's passages, in any key or tempo.
Two drum tracks also are if their average bars are alike at the same tempo, as takes are.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from encoders.drum_kit import ROLE_OF_PITCH, ROLES
from encoders.notes import Notes

PAIR = np.dtype([("first", np.int64), ("second", np.int64), ("similarity", np.float32)])
SAME = 1.0

PASSAGE_ONSETS = 6
SHARED_PASSAGES = 0.6
FEWEST_PASSAGES = {"pitched": 12, "drums": 100}  # a shorter track is in many others by chance
COMMONPLACE = 100  # a passage in more tracks than this tells nothing, and would cost its square
ALIKE_BARS = 0.75
BAR_PLACES = 16
PARTNERS = 10
_ROWS_AT_ONCE = 500


def near_duplicates(tracks: Sequence[Notes]) -> np.ndarray:
    """Pairs of indices, the most similar first. Only those with all passages alike are `SAME`."""
    passages = [_passages(notes) for notes in tracks]
    pairs = [*_same(passages), *_sharing_passages(passages, FEWEST_PASSAGES[tracks[0].instrument])]
    if tracks[0].instrument == "drums":
        pairs += _takes(tracks)
    found = np.array([(min(a, b), max(a, b), similarity) for a, b, similarity in pairs], PAIR)
    found = found[np.argsort(-found["similarity"], kind="stable")]
    _, first = np.unique(found["first"] * len(tracks) + found["second"], return_index=True)
    return found[np.sort(first)]


def _passages(notes: Notes) -> np.ndarray:
    """A hash of each run of onsets: the gaps between them, and their drums or top line's steps."""
    drums = notes.instrument == "drums"
    onset = np.rint(notes.onset_beats * 4).astype(np.int64)
    starts = np.flatnonzero(np.diff(onset, prepend=-1))
    if drums:
        sound = np.bitwise_or.reduceat(1 << ROLE_OF_PITCH[notes.pitch].astype(np.int64), starts)
    else:
        top = np.maximum.reduceat(notes.pitch, starts).astype(np.int64)
        sound = np.diff(top, prepend=top[0]) + 128
    events = (sound + (np.diff(onset[starts], append=onset[-1]) << len(ROLES))).astype(np.uint64)
    length = min(PASSAGE_ONSETS, len(events))
    hashes = np.zeros(len(events) - length + 1, np.uint64)
    for place in range(length):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + events[place : place + len(hashes)]
    return np.unique(hashes)


def _same(passages: list[np.ndarray]) -> Iterator[tuple[int, int, float]]:
    first_with: dict[bytes, int] = {}
    for track, own in enumerate(passages):
        if (first := first_with.setdefault(own.tobytes(), track)) != track:
            yield first, track, SAME


def _sharing_passages(passages: list[np.ndarray], fewest: int) -> Iterator[tuple[int, int, float]]:
    sizes = np.array([len(own) for own in passages])
    _, column, tracks_with = np.unique(
        np.concatenate(passages), return_inverse=True, return_counts=True
    )
    row = np.arange(len(sizes)).repeat(sizes)
    telling = (tracks_with[column] > 1) & (tracks_with[column] <= COMMONPLACE)
    cells = np.ones(telling.sum()), (row[telling], column[telling])
    vectors = sparse.csr_array(cells, shape=(len(sizes), len(tracks_with)), dtype=np.float32)
    others = vectors.T.tocsr()
    for start in range(0, len(sizes), _ROWS_AT_ONCE):
        block = (vectors[start : start + _ROWS_AT_ONCE] @ others).tocoo()
        one, other = sizes[block.row + start], sizes[block.col]
        possible = np.minimum(np.minimum(one, other).clip(fewest), np.maximum(one, other))
        yield from _nearest(block.row + start, block.col, block.data / possible, SHARED_PASSAGES)


def _takes(tracks: Sequence[Notes]) -> Iterator[tuple[int, int, float]]:
    bars = np.array([_average_bar(notes) for notes in tracks], np.float32)
    bpm = np.array([round(notes.mean_bpm) for notes in tracks])
    for tempo in np.unique(bpm):
        alike = np.flatnonzero(bpm == tempo)
        for rows in np.split(alike, range(_ROWS_AT_ONCE, len(alike), _ROWS_AT_ONCE)):
            similarity = bars[rows] @ bars[alike].T
            row, column = np.nonzero(similarity >= ALIKE_BARS)
            yield from _nearest(rows[row], alike[column], similarity[row, column], ALIKE_BARS)


def _average_bar(notes: Notes) -> np.ndarray:
    lines = notes.bar_lines_beats
    into_bar = (notes.onset_beats - lines[notes.bar]) / np.diff(lines)[notes.bar]
    place = np.rint(into_bar * BAR_PLACES).astype(int) % BAR_PLACES
    cells = place * len(ROLES) + ROLE_OF_PITCH[notes.pitch]
    total = np.bincount(cells, notes.velocity + 1.0, BAR_PLACES * len(ROLES))
    return np.sqrt(total / total.sum())


def _nearest(
    row: np.ndarray, column: np.ndarray, similarity: np.ndarray, least: float
) -> Iterator[tuple[int, int, float]]:
    """Each row's few closest partners, which keeps the pairs in proportion to the tracks."""
    close = np.flatnonzero((similarity >= least) & (row != column))
    close = close[np.lexsort((-similarity[close], row[close]))]
    close = close[np.arange(len(close)) - np.searchsorted(row[close], row[close]) < PARTNERS]
    below_same = np.minimum(similarity[close], 0.99)
    return zip(row[close].tolist(), column[close].tolist(), below_same.tolist(), strict=True)
