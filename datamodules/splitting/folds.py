"""Fixed folds and splits that keep groups of tracks, such as the takes of one groove, together."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

FOLD_COUNT = 5


def balanced_folds(
    groups: Sequence[Any],
    labels: Sequence[str],
    sizes: Sequence[float],
    shares: Sequence[float] = (1,) * FOLD_COUNT,
) -> list[int]:
    """Each track's fold. Groups must be sortable.

    From the largest to the smallest, each group goes to the first fold that has the least of its
    classes so far, for that fold's share.
    """
    contents: dict[Any, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for group, label, size in zip(groups, labels, sizes, strict=True):
        contents[group][label] += size
    held: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(shares)))
    fold_of = {}
    for group in sorted(contents, key=lambda group: (-sum(contents[group].values()), group)):
        crowding = sum(size * held[label] for label, size in contents[group].items())
        fold_of[group] = int(np.argmin(crowding / np.array(shares)))
        for label, size in contents[group].items():
            held[label][fold_of[group]] += size
    return [fold_of[group] for group in groups]


def folds_by_source(
    sources: Sequence[str], labels: Sequence[str], clusters: Sequence[int]
) -> list[int | None] | None:
    """A fold for each source, such as a generator, of the one class that has several.

    None unless exactly one class has several. A cluster goes whole to the fold of its source, or
    else to a random one. Where it has several sources, it goes with one, and the others' tracks are
    in no fold: they would bring either their source or their cluster to both sides.
    """
    of_class, of_cluster = defaultdict(set), defaultdict(set)
    for source, label in zip(sources, labels, strict=True):
        of_class[label].add(source)
    varied = [label for label, found in of_class.items() if len(found) > 1]
    if len(varied) != 1:
        return None
    names = sorted(of_class[varied[0]])
    own = [names.index(s) if c == varied[0] else None for s, c in zip(sources, labels, strict=True)]
    for cluster, fold in zip(clusters, own, strict=True):
        of_cluster[cluster].update([] if fold is None else [fold])
    dealt = np.random.default_rng(0).permutation(len(of_cluster)).tolist()
    fold_of = {}
    for (cluster, folds), draw in zip(of_cluster.items(), dealt, strict=True):
        choices = sorted(folds) or range(len(names))
        fold_of[cluster] = choices[draw % len(choices)]
    return [
        fold_of[cluster] if fold in (None, fold_of[cluster]) else None
        for cluster, fold in zip(clusters, own, strict=True)
    ]
