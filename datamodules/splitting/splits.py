"""From anyone's labelled tracks to a corpus with a split and folds that don't leak."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from datamodules.corpus import SPLITS, Collection, Corpus, Track
from datamodules.likeness.duplicates import SAME, among, near_duplicates
from datamodules.splitting.folds import balanced_folds, folds_by_source
from datamodules.splitting.usable import usable_tracks
from datamodules.targets.registry import TARGETS
from datamodules.targets.target import Target
from encoders.errors import InputError
from encoders.text import counted

SHARES = {"train": 0.7, "validation": 0.15, "test": 0.15}
# A chain of loose likenesses could join a whole class, and leave nothing to score it on.
LARGEST_SHARE_OF_CLASS = 0.2
MAX_SOURCES = 12
GIVEN_FOLDS = "The folds are the table's column fold."


def split_collection(collection: Collection) -> Corpus:
    """A given split is kept. What it lacks, or all of it, is made from the training tracks."""
    tracks = list(collection.tracks)
    pairs = near_duplicates([track.notes for track in tracks])
    kind = TARGETS[collection.target_kind]
    clusters = _clusters(tracks, pairs, kind)
    given = {track.split for track in tracks} - {""}
    made = [split for split in SPLITS if split == "train" or split not in given]
    free = [n for n, track in enumerate(tracks) if track.split in ("", "train")]
    shares = [SHARES[split] for split in made]
    chosen = _fold_numbers([tracks[n] for n in free], clusters[free], kind, shares)
    for number, split in zip(free, chosen, strict=True):
        tracks[number] = replace(tracks[number], split=made[split])

    usable = usable_tracks(collection, tracks, clusters, is_made=not given)
    tracks, kept, remarks = usable.tracks, usable.kept, usable.remarks
    if made != ["train"]:
        remarks.append(
            f"The {' and '.join(made[1:])} tracks were drawn{' from train' if given else ''} by "
            f"{kind.kind}, keeping groups and near-duplicates together."
        )
    folded = _with_folds([tracks[n] for n in kept], clusters[kept], kind)
    remarks += _fold_remarks(folded, [tracks[n] for n in kept])
    facts: dict[str, Any] = {own.name: getattr(collection, own.name) for own in fields(Collection)}
    facts |= {"tracks": folded, "remarks": (*collection.remarks, *remarks)}
    facts |= {"skipped": collection.skipped | usable.left_out}
    return Corpus(**facts, lost_classes=usable.lost, known_pairs=among(pairs, kept))


def with_folds_over_all(corpus: Corpus, count: int) -> Corpus:
    """With new folds by take, which hold the test tracks too."""
    numbers = _fold_numbers(corpus.tracks, corpus.clusters, type(corpus.target), [1.0] * count)
    if len(set(numbers)) < count:
        raise InputError(
            f"{corpus.name} has too few unrelated tracks for {count} folds; "
            f"use {max(len(set(numbers)), 2)} or fewer"
        )
    tracks = (replace(t, folds={"take": n}) for t, n in zip(corpus.tracks, numbers, strict=True))
    remarks = [own for own in corpus.remarks if "fold" not in own and "were drawn" not in own]
    remarks.append(
        f"All tracks are in {count} folds that keep groups and near-duplicates together."
    )
    return replace(corpus, tracks=tuple(tracks), remarks=tuple(remarks), known_pairs=corpus.pairs)


def with_clusters(tracks: Sequence[Track], kind: type[Target]) -> Sequence[Track]:
    """For tracks that are scored without being split."""
    if all(track.cluster for track in tracks):
        return tracks
    clusters = _clusters(tracks, near_duplicates([track.notes for track in tracks]), kind)
    return [replace(track, cluster=str(n)) for track, n in zip(tracks, clusters, strict=True)]


def _clusters(tracks: Sequence[Track], pairs: np.ndarray, kind: type[Target]) -> np.ndarray:
    """A number for each track's group, joined by near-duplicates, in a seeded random order."""
    joined = DisjointSet(range(len(tracks)))
    first_of: dict[str, int] = {}
    for number, track in enumerate(tracks):
        if track.group:
            joined.merge(first_of.setdefault(track.group.casefold(), number), number)
    classes = [track.label if kind.is_exclusive else "" for track in tracks]
    class_size = Counter(classes)
    for first, second, similarity in pairs.tolist():
        room = LARGEST_SHARE_OF_CLASS * min(class_size[classes[n]] for n in (first, second))
        size = joined.subset_size(first) + joined.subset_size(second)
        if similarity == SAME or size <= max(room, 2):
            joined.merge(first, second)
    rank = np.random.default_rng(0).permutation(len(tracks))
    return rank[[joined[number] for number in range(len(tracks))]]


def _fold_numbers(
    tracks: Sequence[Track], clusters: np.ndarray, kind: type[Target], *shares: list[float]
) -> list[int]:
    strata = kind.strata([track.label for track in tracks])
    return balanced_folds(clusters.tolist(), strata, [1] * len(tracks), *shares)


def _with_folds(tracks: list[Track], clusters: np.ndarray, kind: type[Target]) -> tuple[Track, ...]:
    """Given folds are kept, if every track outside the test split has one."""
    inside = [number for number, track in enumerate(tracks) if track.split != "test"]
    folded = [tracks[number] for number in inside]
    given = [track.folds.get("take") for track in folded]
    schemes: dict[str, Sequence[int | None]] = {
        "take": _fold_numbers(folded, clusters[inside], kind) if None in given else given
    }
    sources, labels = [t.source for t in folded], [t.label for t in folded]
    by_source = folds_by_source(sources, labels, clusters[inside].tolist())
    if kind.is_exclusive and by_source and max(fold or 0 for fold in by_source) < MAX_SOURCES:
        schemes["generator"] = by_source
    folds: dict[int, dict[str, int]] = defaultdict(dict)
    for scheme, numbers in schemes.items():
        for number, fold in zip(inside, numbers, strict=True):
            if fold is not None:
                folds[number][scheme] = fold
    return tuple(
        replace(track, folds=folds[number], cluster=str(clusters[number]))
        for number, track in enumerate(tracks)
    )


def _fold_remarks(tracks: Sequence[Track], as_given: Sequence[Track]) -> Iterator[str]:
    has_fold = {bool(track.folds) for track in as_given if track.split != "test"}
    if has_fold == {True}:
        yield GIVEN_FOLDS
    elif True in has_fold:
        yield "Some rows have no fold, so the folds were drawn anew."
    inside = [track for track in tracks if track.split != "test"]
    without = sum("generator" not in track.folds for track in inside)
    if 0 < without < len(inside):
        yield (
            f"The folds by generator leave out {counted(without, 'track')} whose group or "
            "near-duplicate is from another generator."
        )
