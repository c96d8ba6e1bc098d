"""Tracks that are nearly the same music, and so must not be on two sides of a split.

They are copies by their outlines, or one has most of the other's passages, or they are takes.
Each track is compared with a bounded number of others, so the time grows with the tracks.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from datamodules import parallel
from datamodules.by_track import is_large, tracks_key
from datamodules.cache import code_key, key_of, stored
from datamodules.likeness import passages
from datamodules.likeness.outlines import SKETCH_BYTES, are_copies, outlines
from datamodules.likeness.takes import Likenesses, takes
from encoders.notes import Notes

PAIR = np.dtype([("first", np.int64), ("second", np.int64), ("similarity", np.float32)])
SAME = 1.0
NEARLY_SAME = 0.99

SHARED_PASSAGES = 0.6
SHARED_PROPORTIONS = 2 / 3  # more, as these passages tell less apart
PARTNERS = 10
NEIGHBOURS = 4  # of the tracks that have a passage, each is tried with the next few
LEAST_VOTES = 0.05  # the share of passages that must name a pair, for all of them to be compared
# Of a large corpus, only each track's lowest hashes name the pairs to compare in full.
MOST_PASSAGES, FEWEST_KEPT = 1_000_000, 128
SECONDS_PER_TRACK, SECONDS_PER_NOTE = 4e-4, 6e-7
_PASSAGES_AT_ONCE = 4_000_000
_KINDS = (passages.on_the_grid, passages.by_proportion, passages.by_touch)


def near_duplicates(tracks: Sequence[Notes]) -> np.ndarray:
    """Pairs of indices, the most similar first. Only copies are `SAME`.

    Among many copies of one track, not every pair is listed, but pairs connect them all.
    """
    if not is_large(tracks):
        return _search(tracks)
    key = key_of("pairs", code_key("encoders", "datamodules/likeness"), tracks_key(tracks))
    return stored(key, lambda: [{"pairs": _search(tracks)}])["pairs"]


def _search(tracks: Sequence[Notes]) -> np.ndarray:
    kept = max(MOST_PASSAGES // len(tracks), FEWEST_KEPT)
    seconds = sum(SECONDS_PER_TRACK + SECONDS_PER_NOTE * len(notes) for notes in tracks)
    work, what = partial(_sketch, kept), "Looking for near-duplicates"
    outline, *samples = zip(*parallel.each(work, tracks, len(tracks), seconds, what), strict=True)
    fewest = np.array([passages.fewest_passages(notes) for notes in tracks])
    grid, proportion, touch = (_Sets(tracks, *own) for own in zip(_KINDS, samples, strict=True))
    likenesses = [
        _repeated(grid.samples),
        _sharing_passages(grid, fewest),
        _sharing_passages(proportion, fewest, SHARED_PROPORTIONS),
        _sharing_passages(touch, np.full(len(tracks), passages.FEWEST_TOUCH)),
        *takes(tracks, PARTNERS),
    ]
    one, other, similarity = map(np.concatenate, zip(*likenesses, strict=True))
    close = _closest(one, other, similarity)
    found = [_pairs(one[close], other[close], similarity[close].clip(max=NEARLY_SAME))]
    found += [_pairs(*copies, SAME) for copies in _copies(np.concatenate(outline))]
    pairs = np.concatenate(found)
    pairs = pairs[np.lexsort((pairs["second"], pairs["first"], -pairs["similarity"]))]
    _, first = np.unique(pairs["first"] * len(tracks) + pairs["second"], return_index=True)
    return pairs[np.sort(first)]


def _sketch(kept: int, notes: Notes) -> tuple[Any, ...]:
    """Its outline; and of each kind of passage, its lowest hashes and how many it has."""
    sets = (kind(notes) for kind in _KINDS)
    return outlines([notes]), *((own[:kept].copy(), len(own)) for own in sets)


class _Sets:
    """Every track's passages of one kind."""

    def __init__(self, tracks: Sequence[Notes], kind: Callable, sketches: Sequence[Any]) -> None:
        self.samples: list[np.ndarray] = [sample for sample, _ in sketches]
        self.sizes = np.array([size for _, size in sketches])
        self.sampled_share = np.array(list(map(len, self.samples))).clip(1) / self.sizes.clip(1)
        self._whole = lru_cache(256)(lambda track: kind(tracks[track]))

    def shared(self, has: sparse.csr_array, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """How many each pair has in common. `has` is tracks by sampled passages."""
        batches = np.diff(has.indptr)[np.append(one, other)].sum() // _PASSAGES_AT_ONCE + 1
        parts = zip(*(np.array_split(side, batches) for side in (one, other)), strict=True)
        counts = np.concatenate([np.diff(has[a].multiply(has[b]).indptr) for a, b in parts])
        rate = np.minimum(self.sampled_share[one], self.sampled_share[other])
        smaller = np.minimum(self.sizes[one], self.sizes[other])
        for n in np.flatnonzero((rate < 1) & (counts >= SHARED_PASSAGES / 3 * rate * smaller)):
            counts[n] = len(np.intersect1d(self._whole(one[n]), self._whole(other[n]), True))
        return counts


def among(pairs: np.ndarray, kept: Sequence[int]) -> np.ndarray:
    """The pairs of the tracks that are kept, which are in order, by their new indices."""
    pairs = pairs[np.isin(pairs["first"], kept) & np.isin(pairs["second"], kept)]
    first, second = (np.searchsorted(kept, pairs[side]) for side in ("first", "second"))
    return _pairs(first, second, pairs["similarity"])


def _pairs(one: np.ndarray, other: np.ndarray, similarity: np.ndarray | float) -> np.ndarray:
    pairs = np.empty(len(one), PAIR)
    pairs["first"] = np.minimum(one, other)
    pairs["second"] = np.maximum(one, other)
    pairs["similarity"] = similarity
    return pairs


def _copies(outline: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    order = np.argsort(outline["pitches"], kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(outline["pitches"][order])) + 1):
        if len(alike) > 1:
            few = len(alike) <= PARTNERS + 1
            one, other = np.triu_indices(len(alike), 1) if few else _candidates(outline[alike])
            copies = are_copies(outline[alike[one]], outline[alike[other]])
            yield alike[one[copies]], alike[other[copies]]


def _candidates(outline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs with close sketches. Each is tried with the first few tracks that are close to it.

    Its nearest would not do: they would leave many copies in small clusters of their own.
    """
    sketches = outline["sketch"].reshape(-1, SKETCH_BYTES)
    tree = KDTree(sketches, boxsize=256)
    radius = outline["slack"].max() * np.sqrt(SKETCH_BYTES)
    searches = np.zeros(len(sketches), int)
    one, other = [], []
    for number, sketch in enumerate(sketches):
        if searches[number] < 2 * PARTNERS:
            close = np.array(tree.query_ball_point(sketch, radius))
            searches[close] += 1
            one.append(np.full(len(close), number // 2))
            other.append(close // 2)
    pairs = np.unique(np.concatenate(one) * len(outline) + np.concatenate(other))
    first, second = np.divmod(pairs, len(outline))
    return first[first != second], second[first != second]


def _repeated(sets: list[np.ndarray]) -> Likenesses:
    """Tracks with the very same passages, however few: a loop, and the loop played for longer."""
    first_with: dict[bytes, int] = {}
    numbers = np.arange(len(sets))
    first = np.array(
        [first_with.setdefault(own.tobytes(), n) if len(own) else n for n, own in enumerate(sets)]
    )
    later = first != numbers
    return numbers[later], first[later], np.ones(later.sum())


def _sharing_passages(
    sets: _Sets, fewest: np.ndarray, share: float = SHARED_PASSAGES
) -> Likenesses:
    sizes, rate = sets.sizes, sets.sampled_share
    hashes, column = np.unique(np.concatenate(sets.samples), return_inverse=True)
    cells = np.ones(len(column), np.int8), column, np.cumsum([0, *map(len, sets.samples)])
    has = sparse.csr_array(cells, shape=(len(sizes), len(hashes)))

    def possible(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        smaller = np.minimum(sizes[one], sizes[other])
        return smaller.clip(np.maximum(fewest[one], fewest[other]))

    one, other, votes = _neighbours(has)
    votes = votes / np.minimum(rate[one], rate[other])
    enough = np.minimum(sizes[one], sizes[other]) >= share * possible(one, other)
    enough &= votes >= LEAST_VOTES * possible(one, other)
    one, other, votes = one[enough], other[enough], votes[enough]
    likely = _closest(one, other, votes / possible(one, other))
    one, other = one[likely], other[likely]
    similarity = sets.shared(has, one, other) / possible(one, other)
    close = similarity >= share
    return one[close], other[close], similarity[close]


def _neighbours(has: sparse.csr_array) -> Likenesses:
    """Pairs, both ways round, with the number of passages in whose lists of tracks they are near.

    A passage that many tracks have counts too, without costing their square.
    """
    count = has.shape[0]
    by_passage = has.tocsc()
    track = by_passage.indices.astype(np.int64)
    passage = np.arange(has.shape[1]).repeat(np.diff(by_passage.indptr))
    near = [
        (track[:-step] * count + track[step:])[passage[:-step] == passage[step:]]
        for step in range(1, NEIGHBOURS + 1)
    ]
    pairs, votes = np.unique(np.concatenate(near), return_counts=True)
    one, other = np.divmod(pairs[votes > 1], count)
    return np.append(one, other), np.append(other, one), np.tile(votes[votes > 1], 2)


def _closest(one: np.ndarray, other: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """The places of each track's few closest partners, to keep pairs in proportion to tracks."""
    order = np.lexsort((other, -similarity, one))
    _, first = np.unique(one[order] << 32 | other[order], return_index=True)
    order = order[np.sort(first)]
    return order[np.arange(len(order)) - np.searchsorted(one[order], one[order]) < PARTNERS]
