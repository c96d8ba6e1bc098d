"""Which classes or tags of a split corpus can be both learnt and scored."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from datamodules.corpus import SPLITS, Collection, Track
from datamodules.targets.registry import TARGETS
from datamodules.targets.tags import Tags
from encoders.errors import InputError

LISTED = 10


@dataclass(frozen=True)
class Usable:
    tracks: list[Track]
    kept: list[int]
    lost: dict[str, str]
    """Classes or tags, with the reason."""
    left_out: dict[str, str]
    """Tracks, with the reason."""
    remarks: list[str]


def usable_tracks(
    collection: Collection, tracks: list[Track], clusters: np.ndarray, is_made: bool
) -> Usable:
    """`is_made` says that the whole split is ours."""
    kind = TARGETS[collection.target_kind]
    if kind.is_exclusive:
        return _of_classes(collection, tracks, clusters, is_made)
    if kind.has_probabilities:
        return _of_tags(tracks, clusters)
    return Usable(tracks, list(range(len(tracks))), {}, {}, [])


def _of_classes(
    collection: Collection, tracks: list[Track], clusters: np.ndarray, is_made: bool
) -> Usable:
    of_class, trained = defaultdict(set), {t.label for t in tracks if t.split == "train"}
    for track, cluster in zip(tracks, clusters.tolist(), strict=True):
        of_class[track.label].add(cluster)
    too_small = {}
    for label, own in sorted(of_class.items()):
        if is_made and len(own) < len(SPLITS):
            too_small[label] = (
                f"is too small to score (it has {len(own)} of the {len(SPLITS)} unrelated tracks "
                "or groups that a split needs)"
            )
        elif label not in trained:
            too_small[label] = "has no track in the train split"
    unread = sorted(collection.spellings.keys() - of_class.keys())
    lost = dict.fromkeys(unread, "has no file that can be used") | too_small
    if len(of_class) - len(too_small) < 2:
        reasons = "".join(f"{label} {reason}; " for label, reason in list(lost.items())[:3])
        hint = ", or for numbers --target number" if all(map(str.isdecimal, of_class)) else ""
        raise InputError(
            f"{reasons}a study needs two classes or more, with a few tracks each{hint}"
        )
    return Usable(
        tracks,
        [n for n, track in enumerate(tracks) if track.label not in too_small],
        lost,
        {t.name: f"its class {too_small[t.label]}" for t in tracks if t.label in too_small},
        [f"The class {label} {why}, so it is left out." for label, why in lost.items()],
    )


def _of_tags(tracks: list[Track], clusters: np.ndarray) -> Usable:
    """A rare tag is taken off its tracks, which stay. The test tracks have no say."""
    of_tag: dict[str, set[int]] = defaultdict(set)
    for track, cluster in zip(tracks, clusters.tolist(), strict=True):
        for tag in Tags.parted(track.label):
            of_tag[tag].update([] if track.split == "test" else [cluster])
    lost = {tag: "is too rare" for tag, own in sorted(of_tag.items()) if len(own) < 2}
    tracks = [
        replace(t, label=Tags.joined([tag for tag in Tags.parted(t.label) if tag not in lost]))
        for t in tracks
    ]
    names = ", ".join(list(lost)[:LISTED]) + (", ..." if len(lost) > LISTED else "")
    remarks = [f"Tags that no two unrelated tracks have are left out: {names}."] if lost else []
    return Usable(tracks, list(range(len(tracks))), lost, {}, remarks)
