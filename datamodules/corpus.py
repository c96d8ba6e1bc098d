"""A labelled set of tracks, each in exactly one split."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from datamodules.windows import cut_windows
from encoders.errors import InputError
from encoders.notes import Notes

SPLITS = ("train", "validation", "test")

Fold = tuple[str, int]  # a scheme, and a fold's number in it


@dataclass(frozen=True)
class Track:
    name: str
    label: str
    split: str
    notes: Notes
    folds: dict[str, int] = field(default_factory=dict)
    """Its fold in each scheme, such as by take. Test tracks are in none."""


@dataclass(frozen=True)
class Corpus:
    name: str
    """What results call the data. A generated corpus says so here."""
    tracks: tuple[Track, ...]
    caveat: str = ""
    """What a reader of its scores should know."""

    def __post_init__(self) -> None:
        for split in SPLITS:
            if not len(self.split(split)):
                raise InputError(f"no track is in the {split} split; each split needs some")
        if len(self.classes) < 2:
            raise InputError(f"every track is {self.classes[0]}; a study needs two classes or more")
        trained = {self.tracks[index].label for index in self.split("train")}
        if missing := [label for label in self.classes if label not in trained]:
            raise InputError(f"no {missing[0]} track is in the train split; add some")

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({track.label for track in self.tracks}))

    @cached_property
    def labels(self) -> np.ndarray:
        """Each track's index in `classes`."""
        return np.array([self.classes.index(track.label) for track in self.tracks])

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
        return {"train": np.flatnonzero(in_any & ~held_out), "validation": np.flatnonzero(held_out)}

    def folds(self, scheme: str) -> list[Fold]:
        numbers = {track.folds[scheme] for track in self.tracks if scheme in track.folds}
        if len(numbers) < 2:
            raise InputError(
                f"{self.name} has too few groups for folds by {scheme}; leave them out"
            )
        return [(scheme, number) for number in sorted(numbers)]

    def windows(self, bars: int, tracks: np.ndarray) -> np.ndarray:
        windows = cut_windows([self.tracks[index].notes for index in tracks], bars)
        windows["track"] = tracks[windows["track"]]
        return windows

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change a result, and not with where the files are."""
        digest = hashlib.sha256()
        for track in self.tracks:
            notes = track.notes
            facts = [value for value in vars(track).values() if value is not notes]
            digest.update(repr((facts, len(notes))).encode())
            for array in (
                *(notes.onset_beats, notes.duration_beats, notes.pitch, notes.velocity),
                *(notes.bar_lines_beats, notes.tempo.start_beats, notes.tempo.bpm),
            ):
                digest.update(array.tobytes())
        return digest.hexdigest()[:16]
