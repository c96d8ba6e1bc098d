"""The note structure that every representation starts from.

A beat is a quarter note, whatever the metre. Bars count from 0 at the start of the file.
"""

from dataclasses import dataclass

import numpy as np

from encoders.errors import InputError

MAX_BARS = 50_000
MAX_VELOCITY = 127

# Players anticipate: a hit less than a thirty-second note ahead of a bar line is on that line.
ANTICIPATION_BEATS = 0.125


@dataclass(frozen=True)
class TempoMap:
    """Tempi in force from the given beats on. The first starts at beat 0."""

    start_beats: np.ndarray
    bpm: np.ndarray
    assumed: bool = False

    @classmethod
    def constant(cls, bpm: float, assumed: bool = False) -> "TempoMap":
        return cls(np.zeros(1), np.array([float(bpm)]), assumed)

    def seconds(self, beats: np.ndarray) -> np.ndarray:
        beat_seconds = 60 / self.bpm
        start_seconds = np.append(0, np.cumsum(np.diff(self.start_beats) * beat_seconds[:-1]))
        part = np.searchsorted(self.start_beats[1:], beats, side="right")
        return start_seconds[part] + (beats - self.start_beats[part]) * beat_seconds[part]


@dataclass(frozen=True)
class Metre:
    numerator: int = 4
    denominator: int = 4
    start_beats: float = 0.0

    @property
    def bar_beats(self) -> float:
        return 4 * self.numerator / self.denominator

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


@dataclass(frozen=True)
class Notes:
    """One track's notes, sorted by onset and then pitch. There is at least one.

    The bar lines run from the start of the file to the end of the last bar that has a note.
    """

    onset_beats: np.ndarray
    duration_beats: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
    bar: np.ndarray
    bar_lines_beats: np.ndarray
    tempo: TempoMap
    metres: tuple[Metre, ...]

    @classmethod
    def arrange(
        cls,
        onset_beats: np.ndarray,
        duration_beats: np.ndarray,
        pitch: np.ndarray,
        velocity: np.ndarray,
        tempo: TempoMap,
        metres: tuple[Metre, ...] = (Metre(),),
    ) -> "Notes":
        """Sort notes and place them in bars."""
        order = np.lexsort((velocity, pitch, onset_beats))
        onset_beats = np.asarray(onset_beats, dtype=np.float64)[order]
        bar_lines = _bar_lines(metres, onset_beats[-1] + ANTICIPATION_BEATS)
        bar = np.searchsorted(bar_lines, onset_beats + ANTICIPATION_BEATS, side="left") - 1
        bar_lines = bar_lines[: bar[-1] + 2]
        return cls(
            onset_beats,
            np.asarray(duration_beats, dtype=np.float64)[order],
            np.asarray(pitch, dtype=np.uint8)[order],
            np.asarray(velocity, dtype=np.uint8)[order],
            bar.astype(np.int32),
            bar_lines,
            tempo,
            tuple(metre for metre in metres if metre.start_beats < bar_lines[-1]),
        )

    def require_metre(self, wanted: str, user: str) -> None:
        for metre in self.metres:
            if str(metre) != wanted:
                raise InputError(
                    f"it is in {metre} from beat {metre.start_beats + 1:g}, and {user} need "
                    f"{wanted}; use a file that is in {wanted} throughout"
                )

    def __len__(self) -> int:
        return len(self.onset_beats)

    @property
    def bar_count(self) -> int:
        return len(self.bar_lines_beats) - 1

    @property
    def onset_seconds(self) -> np.ndarray:
        return self.tempo.seconds(self.onset_beats)

    @property
    def end_seconds(self) -> np.ndarray:
        return self.tempo.seconds(self.onset_beats + self.duration_beats)

    @property
    def bar_lines_seconds(self) -> np.ndarray:
        return self.tempo.seconds(self.bar_lines_beats)


def _bar_lines(metres: tuple[Metre, ...], until_beats: float) -> np.ndarray:
    """Bar lines from beat 0 to the first at or past `until_beats`. A new metre starts a bar."""
    lines: list[np.ndarray] = []
    bars_so_far = 0
    next_starts = [metre.start_beats for metre in metres[1:]] + [np.inf]
    for metre, next_start in zip(metres, next_starts, strict=True):
        bars = int(np.ceil((min(next_start, until_beats) - metre.start_beats) / metre.bar_beats))
        bars_so_far += bars
        if bars_so_far > MAX_BARS:
            raise InputError(
                f"its notes run past the limit of {MAX_BARS:,} bars; remove stray notes or split it"
            )
        lines.append(metre.start_beats + metre.bar_beats * np.arange(bars))
        if next_start >= until_beats:
            break
    end = min(next_start, metre.start_beats + metre.bar_beats * bars)
    return np.append(np.concatenate(lines), end)
