"""The note structure that every representation starts from.

A beat is a quarter note, whatever the metre. Bars count from 0 at the start of the file.
"""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from encoders.errors import InputError
from encoders.settings import Instrument

MAX_BARS = 50_000
MAX_NOTES = 1_000_000
MAX_VECTOR_WIDTH = 16_384
MAX_VELOCITY = 127
DEFAULT_BPM = 120
DRUM_SOUNDS = 128

# Players anticipate: a hit less than a thirty-second note ahead of a bar line is on that line.
ANTICIPATION_BEATS = 0.125
_ROUNDING = 1e-9
_ALL = slice(None)

COLUMNS = {
    "onset_beats": np.float64,
    "duration_beats": np.float64,
    "pitch": np.uint8,
    "velocity": np.uint8,
    "sustained_beats": np.float64,
    "part": np.int32,
    "program": np.uint8,
    "is_drum": np.bool_,
}
"""What is known of each note. Its bar follows from these and the metres."""
type Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class TempoMap:
    """Tempi in force from the given beats on. The first starts at beat 0."""

    start_beats: np.ndarray
    bpm: np.ndarray
    assumed: bool = False

    @classmethod
    def constant(cls, bpm: float, assumed: bool = False) -> TempoMap:
        return cls(np.zeros(1), np.array([float(bpm)]), assumed)

    def moved(self, beats: float) -> TempoMap:
        """The tempi of the same music, played so many beats later."""
        first = max(int(np.searchsorted(self.start_beats, -beats, side="right")) - 1, 0)
        starts = np.append(0, self.start_beats[first + 1 :] + beats)
        return TempoMap(starts, self.bpm[first:], self.assumed)

    def seconds(self, beats: np.ndarray) -> np.ndarray:
        beat_seconds = 60 / self.bpm
        start_seconds = np.append(0, np.cumsum(np.diff(self.start_beats) * beat_seconds[:-1]))
        part = np.searchsorted(self.start_beats[1:], beats, side="right")
        return start_seconds[part] + (beats - self.start_beats[part]) * beat_seconds[part]

    def beats(self, seconds: np.ndarray) -> np.ndarray:
        start_seconds = self.seconds(self.start_beats)
        part = np.searchsorted(start_seconds[1:], seconds, side="right")
        return self.start_beats[part] + (seconds - start_seconds[part]) * self.bpm[part] / 60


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


class BarKind(NamedTuple):
    """A bar's metre, and its length, which a change of metre may have cut short."""

    numerator: int
    denominator: int
    beats: float

    @property
    def is_whole(self) -> bool:
        return self.beats == 4 * self.numerator / self.denominator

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
    sustained_beats: np.ndarray
    """How long it sounds: its duration, or longer under the sustain pedal."""
    part: np.ndarray
    """Its index in `part_names`."""
    program: np.ndarray
    """General MIDI's number of its instrument, from 0."""
    is_drum: np.ndarray
    bar: np.ndarray
    bar_lines_beats: np.ndarray
    tempo: TempoMap
    metres: tuple[Metre, ...]
    instrument: Instrument = "drums"
    ticks_per_beat: int = 0
    """Of the file, if it was MIDI."""
    remarks: tuple[str, ...] = ()
    """What the reader had to assume, and what it left out."""
    part_names: tuple[str, ...] = ("",)
    """Of all of the file's parts that have notes, read or not."""
    left_out: int = 0
    """How many of the file's notes are not of this instrument."""
    bars_are: Literal["stated", "found", "arbitrary"] = "stated"
    """The file's own; found from the playing; or the file's, which the notes don't follow."""
    is_general_midi: bool = False
    """Whether its drums are known to be on those pitches, as once a drum map is applied."""
    vector: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    """The user's own description of the whole track, such as a pretrained model's."""

    @classmethod
    def arrange(
        cls,
        onset_beats: np.ndarray,
        duration_beats: np.ndarray,
        pitch: np.ndarray,
        velocity: np.ndarray,
        tempo: TempoMap,
        metres: tuple[Metre, ...] = (Metre(),),
        instrument: Instrument = "drums",
        *,
        sustained_beats: np.ndarray | None = None,
        part: ArrayLike = 0,
        program: ArrayLike = 0,
        is_drum: ArrayLike | None = None,
        part_names: tuple[str, ...] = (),
    ) -> Notes:
        """Sort notes and place them in bars."""
        given = {
            "onset_beats": onset_beats,
            "duration_beats": duration_beats,
            "pitch": pitch,
            "velocity": velocity,
            "sustained_beats": duration_beats if sustained_beats is None else sustained_beats,
            "part": part,
            "program": program,
            "is_drum": instrument == "drums" if is_drum is None else is_drum,
        }
        order = np.lexsort((velocity, pitch, onset_beats))
        columns: dict[str, Any] = {}
        for name, kind in COLUMNS.items():
            values: np.ndarray = np.asarray(given[name], kind)
            columns[name] = values[order] if values.ndim else np.full(len(order), values)
        anticipated = columns["onset_beats"] + ANTICIPATION_BEATS
        bar_lines = _bar_lines(metres, anticipated[-1])
        bar = np.searchsorted(bar_lines, anticipated, side="left") - 1
        bar_lines = bar_lines[: bar[-1] + 2]
        return cls(
            **columns,
            bar=bar.astype(np.int32),
            bar_lines_beats=bar_lines,
            tempo=tempo,
            metres=tuple(metre for metre in metres if metre.start_beats < bar_lines[-1]),
            instrument=instrument,
            part_names=part_names or ("",) * (int(columns["part"].max()) + 1),
        )

    @classmethod
    def of_one(cls, instrument: Instrument) -> Notes:
        """The smallest track that there is."""
        one = np.ones(1)
        return cls.arrange(
            one, one, one, one, TempoMap.constant(DEFAULT_BPM), instrument=instrument
        )

    @property
    def columns(self) -> Columns:
        return {name: getattr(self, name) for name in COLUMNS}

    @property
    def sound(self) -> np.ndarray:
        """The pitch, plus `DRUM_SOUNDS` for a drum, so that a kick is never taken for a low C."""
        return self.pitch + self.is_drum * np.uint8(DRUM_SOUNDS)

    def metres_from(self, beat: float) -> tuple[Metre, ...]:
        """The metres of what follows a bar line, counted from there."""
        first = max(n for n, metre in enumerate(self.metres) if metre.start_beats <= beat)
        return tuple(
            replace(metre, start_beats=max(metre.start_beats - float(beat), 0.0))
            for metre in self.metres[first:]
        )

    def excerpt(self, first: int, end: int) -> Notes:
        """A range of the notes as a track, from the last bar line that is not after the first."""
        bar = self.bar[first:end]
        start = bar[0] - int(self.onset_beats[first] < self.bar_lines_beats[bar[0]])
        lines = self.bar_lines_beats[start : bar[-1] + 2]
        columns: dict[str, Any] = {name: own[first:end] for name, own in self.columns.items()}
        columns["onset_beats"] = columns["onset_beats"] - lines[0]
        metres = self.metres_from(lines[0])
        return replace(
            self,
            **columns,
            bar=bar - start,
            bar_lines_beats=lines - lines[0],
            tempo=self.tempo.moved(-lines[0]),
            metres=tuple(m for m in metres if m.start_beats < lines[-1] - lines[0]),
        )

    def changed(self, remark: str = "", kept: np.ndarray | slice = _ALL, **changes: Any) -> Notes:
        """The same track with other columns, tempi or metres, sorted and placed in bars again."""
        timing = {"tempo": self.tempo, "metres": self.metres}
        parts: dict[str, Any] = self.columns | timing | changes
        arranged = Notes.arrange(
            **parts | {name: parts[name][kept] for name in COLUMNS},
            instrument=self.instrument,
            part_names=self.part_names,
        )
        return replace(
            arranged,
            ticks_per_beat=self.ticks_per_beat,
            remarks=(*self.remarks, remark) if remark else self.remarks,
            left_out=self.left_out,
            bars_are=self.bars_are,
            is_general_midi=self.is_general_midi,
            vector=self.vector,
        )

    def __len__(self) -> int:
        return len(self.onset_beats)

    @property
    def bar_count(self) -> int:
        return len(self.bar_lines_beats) - 1

    @property
    def first_full_bar(self) -> int:
        """The first bar with a note, or the next if that is a pick-up: silent up to its middle."""
        bar = int(self.bar[0])
        middle = self.bar_lines_beats[bar : bar + 2].mean()
        return bar + int(self.onset_beats[0] >= middle and bar + 1 < self.bar_count)

    @cached_property
    def bar_kinds(self) -> tuple[tuple[BarKind, ...], np.ndarray]:
        """The kinds of bar that occur, and each bar's index among them."""
        lines = self.bar_lines_beats
        numbers: dict[BarKind, int] = {}
        firsts = np.searchsorted(lines, [metre.start_beats for metre in self.metres]).tolist()
        index = np.empty(self.bar_count, np.int32)
        for metre, first, end in zip(self.metres, firsts, [*firsts[1:], len(index)], strict=True):
            whole = BarKind(metre.numerator, metre.denominator, metre.bar_beats)
            if end - first > 1:
                index[first:end] = numbers.setdefault(whole, len(numbers))
            last = whole._replace(beats=round(float(lines[end] - lines[end - 1]), 9))
            index[end - 1] = numbers.setdefault(last, len(numbers))
        return tuple(numbers), index

    def place_in_bar(self, places: int) -> np.ndarray:
        """For each note, the nearest of so many even places in a bar."""
        lines = self.bar_lines_beats
        into_bar = (self.onset_beats - lines[self.bar]) / np.diff(lines)[self.bar]
        return np.rint(into_bar * places).astype(int) % places

    @property
    def mean_bpm(self) -> float:
        ends = self.bar_lines_beats[[self.bar[0], -1]]
        return 60 * float(np.diff(ends)[0] / np.diff(self.tempo.seconds(ends))[0])

    @property
    def digest(self) -> int:
        """Equal for the same onsets, pitches and velocities, whatever the file is called."""
        content = b"".join(a.tobytes() for a in (self.onset_beats, self.pitch, self.velocity))
        return int.from_bytes(hashlib.sha256(content).digest()[:7])

    @cached_property
    def content_digest(self) -> str:
        """Of all that an encoder can see."""
        metres = [(str(metre), float(metre.start_beats)) for metre in self.metres]
        digest = hashlib.sha256(repr((len(self), self.instrument, metres)).encode())
        for array in (
            *self.columns.values(),
            self.bar_lines_beats,
            self.tempo.start_beats,
            self.tempo.bpm,
        ):
            digest.update(array.tobytes())
        return digest.hexdigest()[:32]

    @property
    def onset_seconds(self) -> np.ndarray:
        return self.tempo.seconds(self.onset_beats)

    @property
    def end_seconds(self) -> np.ndarray:
        return self.tempo.seconds(self.onset_beats + self.duration_beats)

    @property
    def sustained_end_seconds(self) -> np.ndarray:
        return self.tempo.seconds(self.onset_beats + self.sustained_beats)

    @property
    def bar_lines_seconds(self) -> np.ndarray:
        return self.tempo.seconds(self.bar_lines_beats)

    @property
    def beats_seconds(self) -> np.ndarray:
        """Of each beat from the first note to the last."""
        return self._while_playing(np.arange(self.bar_lines_beats[-1]))

    @property
    def downbeats_seconds(self) -> np.ndarray:
        return self._while_playing(self.bar_lines_beats)

    def _while_playing(self, beats: np.ndarray) -> np.ndarray:
        first, last = self.onset_beats[[0, -1]] + (-ANTICIPATION_BEATS, ANTICIPATION_BEATS)
        return self.tempo.seconds(beats[(beats >= first) & (beats <= last)])


def check_note_count(count: int) -> None:
    if count > MAX_NOTES:
        raise InputError(f"more than the limit of {MAX_NOTES:,} notes; split it")


def _bar_lines(metres: tuple[Metre, ...], until_beats: float) -> np.ndarray:
    """Bar lines from beat 0 to the first at or past `until_beats`. A new metre starts a bar."""
    lines: list[np.ndarray] = []
    bars_so_far = 0
    next_starts = [metre.start_beats for metre in metres[1:]] + [np.inf]
    for metre, next_start in zip(metres, next_starts, strict=True):
        beats = min(next_start, until_beats) - metre.start_beats
        bars = max(
            int(np.ceil(beats / metre.bar_beats - _ROUNDING * (next_start < until_beats))), 1
        )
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
