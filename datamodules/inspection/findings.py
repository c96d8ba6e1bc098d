"""The facts that `inspect` finds. Their fields are the keys of its JSON."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from datamodules.corpus import SPLITS, Corpus, Track
from datamodules.inspection.shortcuts import Shortcut, find_shortcuts
from datamodules.targets.target import TargetKind
from encoders.profiles.beats import follows_its_beats
from encoders.settings import Instrument


class ClassFacts(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    name: str = Field(alias="class")
    tracks: dict[str, int]
    bars: dict[str, float]
    median_bpm: float
    metres: dict[str, int]


class Pair(BaseModel):
    tracks: list[str]
    splits: list[str]
    labels: list[str]
    similarity: float


class Findings(BaseModel):
    data: str
    instrument: Instrument
    target: TargetKind = "class"
    tracks: int
    tracks_off_their_beats: int = 0
    remarks: list[str]
    classes: list[ClassFacts]
    """Or tags, or ranges of a number."""
    lost_classes: dict[str, str] = {}
    skipped: dict[str, str]
    near_duplicates: list[Pair]
    groups_across_splits: list[str]
    tracks_across_folds: int = 0
    """Those whose group or copy is in another of the folds that the table gives."""
    shortcuts: list[Shortcut]

    def model_post_init(self, _: object) -> None:
        """Formats 1 and 2 have only classes, and leave chance unsaid."""
        for shortcut in self.shortcuts:
            if shortcut.balanced_accuracy is not None:
                shortcut.score, shortcut.chance = shortcut.balanced_accuracy, 1 / len(self.classes)


def inspect_corpus(corpus: Corpus) -> Findings:
    """Of the tracks that are scored."""
    if not all(track.is_scored for track in corpus.tracks):
        corpus = replace(corpus, tracks=tuple(t for t in corpus.tracks if t.is_scored))
    tracks = corpus.tracks
    splits_of, folds_of = defaultdict(set), defaultdict(set)
    members = corpus.target.members([track.label for track in tracks])
    folded = [track for track in tracks if "take" in track.folds]
    for track in tracks:
        if track.group:
            splits_of[track.group.casefold()].add(track.split)
    for track in folded:
        folds_of[track.cluster].add(track.folds["take"])
    return Findings(
        data=corpus.name,
        instrument=corpus.instrument,
        target=corpus.target_kind,
        tracks=len(tracks),
        tracks_off_their_beats=sum(not follows_its_beats(track.notes) for track in tracks),
        remarks=list(corpus.remarks),
        classes=[_class_facts(name, [tracks[n] for n in own]) for name, own in members.items()],
        lost_classes=corpus.lost_classes,
        skipped=corpus.skipped,
        near_duplicates=[
            _pair([tracks[one], tracks[other]], similarity)
            for one, other, similarity in corpus.pairs.tolist()
        ],
        groups_across_splits=sorted(name for name, own in splits_of.items() if len(own) > 1),
        tracks_across_folds=sum(len(folds_of[track.cluster]) > 1 for track in folded),
        shortcuts=find_shortcuts(corpus),
    )


def _class_facts(name: str, tracks: list[Track]) -> ClassFacts:
    metres = Counter(m for track in tracks for m in dict.fromkeys(map(str, track.notes.metres)))
    bars = np.percentile([track.notes.bar_count for track in tracks], [0, 50, 100])
    return ClassFacts(
        name=name,
        tracks={split: sum(track.split == split for track in tracks) for split in SPLITS},
        bars=dict(zip(("least", "median", "most"), bars.tolist(), strict=True)),
        median_bpm=float(np.median([track.notes.mean_bpm for track in tracks])),
        metres=dict(metres.most_common()),
    )


def _pair(tracks: list[Track], similarity: float) -> Pair:
    return Pair(
        tracks=[track.name for track in tracks],
        splits=[track.split for track in tracks],
        labels=[track.label for track in tracks],
        similarity=round(similarity, 3),
    )
