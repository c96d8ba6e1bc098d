"""Labelled sets of tracks."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import InitVar, dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from datamodules.likeness.duplicates import near_duplicates
from datamodules.settings import DataSettings
from datamodules.targets.registry import TARGETS
from datamodules.targets.spellings import Spellings
from datamodules.targets.target import Target, TargetKind
from datamodules.windows import TRAINING_HOPS, scored_windows, training_windows, window_count
from encoders.errors import InputError
from encoders.notes import Notes
from encoders.reading.arrangement import ONLY, left_out_text
from encoders.settings import Instrument
from encoders.text import counted

SPLITS = ("train", "validation", "test")
MAX_SCORED_WINDOWS = 10_000
MOST_WINDOWS_WITHOUT_OVERLAP = 50_000

type Fold = tuple[str, int]  # a scheme, and a fold's number in it


@dataclass(frozen=True)
class Track:
    name: str
    label: str
    split: str
    notes: Notes
    folds: dict[str, int] = field(default_factory=dict)
    """Its fold in each scheme, such as by take. Test tracks are in none."""
    group: str = ""
    source: str = ""
    """What made it, such as a generator or a drummer."""
    cluster: str = ""
    """Shared by tracks that are of one group or near-duplicates, and so not independent."""
    is_scored: bool = True
    """If not, it is only trained on: a fold that holds it out leaves it unused."""
    file_key: str = ""
    """What its notes are called in the corpus's `cache_entry`."""


@dataclass(frozen=True)
class Collection:
    """Tracks as they were read, perhaps without a split."""

    name: str
    """What results call the data. A generated corpus says so here."""
    tracks: tuple[Track, ...]
    caveat: str = ""
    """What a reader of its scores should know."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Files that can't be used, with the reason."""
    remarks: tuple[str, ...] = ()
    files_from_cache: int = 0
    spellings: Spellings = field(default_factory=dict)
    """Of every class that was listed, even if none of its tracks is left."""
    target_kind: TargetKind = "class"
    label_name: str = "label"
    cache_entry: Path | None = None

    @property
    def instrument(self) -> Instrument:
        return self.tracks[0].notes.instrument


@dataclass(frozen=True)
class Corpus(Collection):
    """Tracks that can be studied: each is in exactly one split."""

    lost_classes: dict[str, str] = field(default_factory=dict)
    """Classes or tags that were listed and can't be learnt, with the reason."""
    known_pairs: InitVar[np.ndarray | None] = None
    """Its `pairs`, if splitting has found them. `replace` drops them, as the tracks may change."""

    def __post_init__(self, known_pairs: np.ndarray | None) -> None:
        if known_pairs is not None:
            object.__setattr__(self, "pairs", known_pairs)

    def check(self) -> None:
        """That a study can be run on it."""
        for split in SPLITS:
            if not len(self.split(split)):
                raise InputError(f"no track is in the {split} split; each split needs some")
        if not self.target.is_exclusive:
            return
        if len(self.classes) < 2:
            raise InputError(f"every track is {self.classes[0]}; a study needs two classes or more")
        trained = {self.tracks[index].label for index in self.split("train")}
        if missing := [t.label for t in self.tracks if t.label not in trained]:
            raise InputError(f"no {min(missing)} track is in the train split; add some")

    @cached_property
    def target(self) -> Target:
        texts = [track.label for track in self.tracks if track.split != "test"]
        return TARGETS[self.target_kind].of(texts, self.label_name)

    @property
    def classes(self) -> tuple[str, ...]:
        """Or the tags, or what the number is called."""
        return self.target.names

    @cached_property
    def labels(self) -> np.ndarray:
        """Each track's index in `classes`, its number, or its row of a 0 or 1 for each tag."""
        return self.target.labels([track.label for track in self.tracks])

    @cached_property
    def class_numbers(self) -> np.ndarray:
        """All 0 where the target is no class."""
        return self.target.classes_of(self.labels)

    @cached_property
    def pairs(self) -> np.ndarray:
        """Its near-duplicates."""
        return near_duplicates([track.notes for track in self.tracks])

    @cached_property
    def clusters(self) -> np.ndarray:
        """A number for each track, shared by those that are not independent."""
        return np.unique([t.cluster or t.name for t in self.tracks], return_inverse=True)[1]

    def split(self, name: str) -> np.ndarray:
        """The indices of one split's tracks."""
        return np.flatnonzero([track.split == name for track in self.tracks])

    def splits(self, fold: Fold | None = None) -> dict[str, np.ndarray]:
        """The official split; or a fold as validation, its scheme's others as train, no test."""
        if fold is None:
            return {name: self.split(name) for name in SPLITS}
        scheme, number = fold
        folds = np.array([track.folds.get(scheme, -1) for track in self.tracks])
        held_out, in_any = folds == number, folds >= 0
        scored = held_out & [track.is_scored for track in self.tracks]
        return {"train": np.flatnonzero(in_any & ~held_out), "validation": np.flatnonzero(scored)}

    def folds(self, scheme: str) -> list[Fold]:
        """None where the corpus lacks what the scheme goes by."""
        numbers = {t.folds[scheme] for t in self.tracks if scheme in t.folds and t.is_scored}
        return [(scheme, number) for number in sorted(numbers)] if len(numbers) > 1 else []

    def training_windows(
        self, settings: DataSettings, tracks: np.ndarray, most: float = math.inf
    ) -> np.ndarray:
        """Where there would be more than about the `most`, each track gives every so many."""
        notes = self.notes_of(tracks)
        every = math.ceil(window_count(notes, settings, TRAINING_HOPS) / most)
        return _numbered(_every(every, notes, partial(training_windows, settings=settings)), tracks)

    def scored_windows(self, settings: DataSettings, tracks: np.ndarray) -> np.ndarray:
        """Those that `predict` would cut. Where there are very many, they overlap less, or part."""
        notes = self.notes_of(tracks)
        count = window_count(notes, settings, 2)
        cut = partial(scored_windows, settings=settings, wider=-(-count // MAX_SCORED_WINDOWS))
        apart = window_count(notes, settings, 1, settings.bars)
        windows = _every(math.ceil(apart / MOST_WINDOWS_WITHOUT_OVERLAP), notes, cut)
        return _numbered(windows, tracks)

    def notes_of(self, tracks: np.ndarray) -> list[Notes]:
        return [self.tracks[index].notes for index in tracks]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change a result, and not with where the files are."""
        digest = hashlib.sha256(self.target_kind.encode())
        for track in self.tracks:
            facts = [v for name, v in vars(track).items() if name not in ("notes", "file_key")]
            digest.update(repr((facts, track.notes.content_digest)).encode())
            digest.update(track.notes.vector.tobytes())
        return digest.hexdigest()[:16]


def _every(step: int, tracks: list[Notes], cut: Callable[[list[Notes]], np.ndarray]) -> np.ndarray:
    """Track by track, so that the windows between are never all in memory."""
    if step <= 1:
        return cut(tracks)
    parts = []
    for number, notes in enumerate(tracks):
        windows = cut([notes])
        parts.append(windows[number % min(step, len(windows)) :: step].copy())
        parts[-1]["track"] = number
    return np.concatenate(parts)


def _numbered(windows: np.ndarray, tracks: np.ndarray) -> np.ndarray:
    windows["track"] = tracks[windows["track"]]
    return windows


def reading_remarks(tracks: Sequence[Track]) -> Iterator[str]:
    """What the reader left out of the files or assumed of them, in a line each."""
    if partial := [track.notes.left_out for track in tracks if track.notes.left_out]:
        yield (
            f"Only the {left_out_text(tracks[0].notes.instrument, sum(partial))} of "
            f"{counted(len(partial), 'file')}. The instrument `all` reads both."
        )
    if free := [track.name for track in tracks if track.notes.bars_are == "arbitrary"]:
        yield (
            f"No beats can be found in {counted(len(free), 'file')}, such as {free[0]}, "
            "so their bars are only stretches of time."
        )
    of_kind = defaultdict(list)
    for track in tracks:
        for remark in track.notes.remarks:
            if not remark.startswith(ONLY):
                of_kind[tuple(remark.split()[:3])].append(f"{track.name}: {remark}")
    for examples in of_kind.values():
        more = f" Likewise in {counted(len(examples) - 1, 'more file')}." if examples[1:] else ""
        yield f"{examples[0]}.{more}"
