"""A batch of windows as notes, so that they can be changed and then given to any encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from datamodules.windows import WINDOW
from encoders.notes import ANTICIPATION_BEATS, MAX_VELOCITY, BarKind, Metre, Notes, TempoMap
from encoders.settings import Instrument

NOTE_COLUMNS = ("window", "onset_beats", "duration_beats", "pitch", "velocity")
_JUST_INSIDE = 1e-3


@dataclass(frozen=True)
class Excerpts:
    # One element per note. Onsets count from the window's first bar line.
    window: np.ndarray
    onset_beats: np.ndarray
    duration_beats: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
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

        A spare bar before them takes early notes. One after them, with a note, ends the track.
        """
        played = self.bars[:, :, 2] > 0
        kinds = np.vstack([(4, 4, 4), self.bars[played], (4, 4, 4)])
        lines = np.append(0, np.cumsum(kinds[:, 2]))
        windows = np.zeros(len(self), WINDOW)
        windows["end_bar"], windows["bpm"] = 1 + np.cumsum(played.sum(1)), self.bpm
        windows["first_bar"] = windows["end_bar"] - played.sum(1)
        starts, beats = lines[windows["first_bar"]], self.beats[self.window]
        tempo = TempoMap(np.append(0, starts[1:]), self.bpm)
        windows["start_seconds"] = tempo.seconds(starts)

        cut_short = kinds[:, 2] != 4 * kinds[:, 0] / kinds[:, 1]
        changes = np.append(True, np.diff(kinds[:, :2], axis=0).any(1) | cut_short[:-1])
        metres = [
            Metre(int(n), int(d), at) for n, d, at in np.c_[kinds[:, :2], lines[:-1]][changes]
        ]
        latest = beats - ANTICIPATION_BEATS - _JUST_INSIDE
        onset = np.maximum(np.minimum(self.onset_beats, latest), _JUST_INSIDE - ANTICIPATION_BEATS)
        notes = Notes.arrange(
            np.append(starts[self.window] + onset, lines[-2] + 1),
            np.append(np.minimum(self.duration_beats, beats - onset), 1),
            np.append(self.pitch, self.pitch[0]),
            np.append(np.rint(self.velocity).clip(1, MAX_VELOCITY), 1),
            tempo,
            tuple(metres),
            self.instrument,
        )
        return notes, windows


class ExcerptSource:
    """Tracks' notes in flat arrays, from which any of the given windows can be cut."""

    def __init__(self, tracks: Sequence[Notes], windows: np.ndarray) -> None:
        self.instrument, self.windows = tracks[0].instrument, windows
        self._notes = {
            name: np.concatenate([getattr(notes, name) for notes in tracks])
            for name in NOTE_COLUMNS[1:]
        }
        self._kinds = np.concatenate([_kind_of_each_bar(notes) for notes in tracks])
        first_bars = np.cumsum([0] + [notes.bar_count for notes in tracks])
        bar = np.concatenate(
            [notes.bar + at for notes, at in zip(tracks, first_bars, strict=False)]
        )
        self._first_bar = first_bars[windows["track"]] + windows["first_bar"]
        self._bar_count = windows["end_bar"] - windows["first_bar"]
        self._first_note = np.searchsorted(bar, self._first_bar)
        self._note_count = (
            np.searchsorted(bar, self._first_bar + self._bar_count) - self._first_note
        )
        lines = np.concatenate([notes.bar_lines_beats[:-1] for notes in tracks])
        self._start_beats = lines[self._first_bar]

    def cut(self, chosen: np.ndarray) -> Excerpts:
        counts = self._note_count[chosen]
        window = np.arange(len(chosen)).repeat(counts)
        rows = (
            np.arange(len(window)) + (self._first_note[chosen] - counts.cumsum() + counts)[window]
        )
        bar = np.arange(self._bar_count[chosen].max())
        bars = self._kinds.take(self._first_bar[chosen, None] + bar, axis=0, mode="clip")
        bars[:, :, 2] *= bar < self._bar_count[chosen, None]
        return Excerpts(
            window,
            self._notes["onset_beats"][rows] - self._start_beats[chosen][window],
            self._notes["duration_beats"][rows],
            self._notes["pitch"][rows].astype(int),
            self._notes["velocity"][rows].astype(float),
            self.windows["bpm"][chosen].astype(float),
            bars,
            self.instrument,
        )


def _kind_of_each_bar(notes: Notes) -> np.ndarray:
    kinds, index = notes.bar_kinds
    return np.array(kinds, float).reshape(-1, len(BarKind._fields))[index]
