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


def folds_by_source(sources: Sequence[str], labels: Sequence[str]) -> list[int] | None:
    """A fold for each source, such as a generator, of the one class that has several.

    The other classes' tracks are dealt out at random. None unless exactly one class has several.
    """
    of_class = defaultdict(set)
    for source, label in zip(sources, labels, strict=True):
        of_class[label].add(source)
    varied = [label for label, found in of_class.items() if len(found) > 1]
    if len(varied) != 1:
        return None
    names, random = sorted(of_class[varied[0]]), np.random.default_rng(0)
    dealt = (random.permutation(len(labels)) % len(names)).tolist()
    return [
        names.index(source) if label == varied[0] else fold
        for source, label, fold in zip(sources, labels, dealt, strict=True)
    ]
