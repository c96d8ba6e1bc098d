"""Fixed folds that keep groups of tracks, such as the takes of one groove, together."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

FOLD_COUNT = 5


def balanced_folds(
    groups: Sequence[Any], labels: Sequence[str], seconds: Sequence[float]
) -> list[int]:
    """Each track's fold. Groups must be sortable, and have one label each.

    From the longest to the shortest, each group goes to the first fold with the least of its class.
    """
    total: dict[Any, float] = defaultdict(float)
    for group, length in zip(groups, seconds, strict=True):
        total[group] += length
    label_of = dict(zip(groups, labels, strict=True))
    held: dict[str, list[float]] = defaultdict(lambda: [0.0] * FOLD_COUNT)
    fold_of = {}
    for group in sorted(total, key=lambda group: (-total[group], group)):
        of_class = held[label_of[group]]
        fold_of[group] = of_class.index(min(of_class))
        of_class[fold_of[group]] += total[group]
    return [fold_of[group] for group in groups]
