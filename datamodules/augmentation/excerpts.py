"""A batch of windows as notes, so that they can be changed and then given to any encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from datamodules.windows import WINDOW
from encoders.notes import (
    ANTICIPATION_BEATS,
    COLUMNS,
    MAX_VELOCITY,
    BarKind,
    Metre,
    Notes,
    TempoMap,
)
from encoders.settings import Instrument

NOTE_COLUMNS = ("window", *COLUMNS)
KEPT_TRACKS = 2000
_JUST_INSIDE = 1e-3
_SPARE_NOTE = {"pitch": 42, "velocity": 64, "duration_beats": 0.1, "sustained_beats": 0.1}
_SPARE_NOTE_LEAD_BEATS = 0.5


@dataclass(frozen=True)
class Excerpts:
    # One element per note. Onsets count from the window's first bar line.
    window: np.ndarray
    onset_beats: np.ndarray
    duration_beats: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
    sustained_beats: np.ndarray
    part: np.ndarray
    program: np.ndarray
    is_drum: np.ndarray
    # One element per window.
    bpm: np.ndarray
    bars: np.ndarray
    """(windows, bars, 3): the `BarKind` of each bar. Those past a window's end have no beats."""
    instrument: Instrument

    def __len__(self) -> int:
        return len(self.bpm)

    @property
    def beats(self) -> np.ndarray:
        return self.bars[:, :, 2].sum(1)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in NOTE_COLUMNS})

    def keep(self, kept: np.ndarray) -> Self:
        """Drop notes, except from a window that would be left silent."""
        silent = np.bincount(self.window, kept, len(self)) == 0
        return self.take(np.flatnonzero(kept | silent[self.window]))

    def to_track(self) -> tuple[Notes, np.ndarray]:
        """One track with the excerpts end to end, and its windows.

        Before each, and at the end, is a spare bar with one note that is always the same. So no
        encoder can tell what a window's neighbours are.
        """
        counts = (self.bars[:, :, 2] > 0).sum(1)
        spaced = np.concatenate([self.bars[:, :1], self.bars], 1)
        kinds = np.vstack([spaced[spaced[:, :, 2] > 0], self.bars[-1, 0]])
        lines = np.append(0, np.cumsum(kinds[:, 2]))
        windows = np.zeros(len(self), WINDOW)
        windows["end_bar"], windows["bpm"] = np.cumsum(counts + 1), self.bpm
        windows["first_bar"] = windows["end_bar"] - counts
        starts, beats = lines[windows["first_bar"]], self.beats[self.window]
        spare = np.append(0, windows["end_bar"])
        tempo = TempoMap(lines[spare[:-1]], self.bpm)
        windows["start_seconds"] = tempo.seconds(starts)

        cut_short = kinds[:, 2] != 4 * kinds[:, 0] / kinds[:, 1]
        changes = np.append(True, np.diff(kinds[:, :2], axis=0).any(1) | cut_short[:-1])
        metres = [
            Metre(int(n), int(d), at) for n, d, at in np.c_[kinds[:, :2], lines[:-1]][changes]
        ]
        latest = beats - ANTICIPATION_BEATS - _JUST_INSIDE
        onset = np.maximum(np.minimum(self.onset_beats, latest), _JUST_INSIDE - ANTICIPATION_BEATS)
        columns = {name: getattr(self, name) for name in COLUMNS} | {
            "onset_beats": starts[self.window] + onset,
            "duration_beats": np.minimum(self.duration_beats, beats - onset),
            "sustained_beats": np.minimum(self.sustained_beats, beats - onset),
            "velocity": np.rint(self.velocity).clip(1, MAX_VELOCITY),
        }
        filler = {name: np.full(len(spare), _SPARE_NOTE.get(name, 0)) for name in COLUMNS}
        filler["onset_beats"] = np.maximum(lines[spare + 1] - _SPARE_NOTE_LEAD_BEATS, lines[spare])
        filler["is_drum"] += self.instrument == "drums"
        joined: dict[str, Any] = {name: np.append(columns[name], filler[name]) for name in COLUMNS}
        notes = Notes.arrange(
            **joined, tempo=tempo, metres=tuple(metres), instrument=self.instrument
        )
        windows["first_note"] = np.searchsorted(notes.bar, windows["first_bar"])
        windows["end_note"] = np.searchsorted(notes.bar, windows["end_bar"])
        return notes, windows


class ExcerptSource:
    """Tracks from which any of the given windows can be cut."""

    def __init__(self, tracks: Sequence[Notes], windows: np.ndarray) -> None:
        self.tracks = tracks
        self.windows = windows
        self._kinds = lru_cache(KEPT_TRACKS)(lambda track: _kind_of_each_bar(tracks[track]))

    def cut(self, chosen: np.ndarray) -> Excerpts:
        windows = self.windows[chosen]
        bars = np.zeros((len(chosen), (windows["end_bar"] - windows["first_bar"]).max(), 3))
        spans, starts = [], []
        for own, (track, first_bar, end_bar, first, end, *_) in zip(
            bars, windows.tolist(), strict=True
        ):
            kinds = self._kinds(track)[first_bar:end_bar]
            own[: len(kinds)], own[len(kinds) :, :2] = kinds, kinds[-1, :2]
            spans.append((vars(self.tracks[track]), slice(first, end)))
            starts.append(self.tracks[track].bar_lines_beats[first_bar])
        columns = {
            name: np.concatenate([own[name][span] for own, span in spans]) for name in COLUMNS
        }
        window = np.arange(len(chosen)).repeat(windows["end_note"] - windows["first_note"])
        columns["onset_beats"] -= np.array(starts)[window]
        columns["pitch"] = columns["pitch"].astype(int)
        columns["velocity"] = columns["velocity"].astype(float)
        bpm, instrument = windows["bpm"].astype(float), self.tracks[0].instrument
        return Excerpts(window, **columns, bpm=bpm, bars=bars, instrument=instrument)


def _kind_of_each_bar(notes: Notes) -> np.ndarray:
    kinds, index = notes.bar_kinds
    return np.array(kinds, float).reshape(-1, len(BarKind._fields))[index]
