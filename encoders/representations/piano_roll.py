"""Piano rolls: a step is a frame, with each drum's or key's velocity for as long as its note lasts.

Frames restart at every bar, so that a window's frames do not depend on where it lies in its track.
A note fills at least one frame. Two hits of one drum in one frame keep the louder.

A roll is mostly silence, so it is stored as runs of frames, and painted when a batch asks for it.
"""

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import ANTICIPATION_BEATS, MAX_VELOCITY, Notes
from encoders.ranges import unrolled
from encoders.settings import EncoderSettings

_TOLERANCE = 1e-6  # of a frame, so that exact ties go the same way everywhere in a track
RUN = np.dtype([("frame", "<i4"), ("length", "<i4"), ("column", "u1"), ("velocity", "u1")])
"""A bar has a silent one of no length, then its notes', and then a silent one of all its frames."""


class PianoRoll(Encoder):
    frames_per_second: int
    scale = 1 / MAX_VELOCITY

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.spec = Spec(width=len(self.columns), position="seconds")

    def encode(self, notes: Notes) -> Encoded:
        rate = self.frames_per_second
        edges = notes.tempo.seconds(notes.bar_lines_beats - ANTICIPATION_BEATS)
        counts = np.maximum(np.rint(np.diff(edges) * rate + _TOLERANCE), 1).astype(int)
        bar_starts = np.append(0, np.cumsum(counts))
        total = bar_starts[-1]
        into_bar = ((notes.onset_seconds - edges[notes.bar]) * rate + _TOLERANCE).astype(int)
        first = bar_starts[notes.bar] + np.minimum(into_bar, counts[notes.bar] - 1)
        frames = (notes.end_seconds - notes.onset_seconds) * rate
        length = np.maximum(np.rint(frames + _TOLERANCE), 1)
        # With the pitches' rows laid end to end, a note ends at the latest where the next begins.
        row_start = self.columns.of_pitch[notes.sound].astype(int) * total
        start, end = row_start + first, row_start + np.minimum(first + length, total)
        order = np.lexsort((notes.velocity, start))
        start, end, velocity = start[order], end[order].astype(int), notes.velocity[order]
        end[:-1] = np.minimum(end[:-1], start[1:])
        sounds = (end > start) & (velocity > 0)
        column, first = np.divmod(start[sounds], total)
        runs, note, bar = _within_bars(first, first + (end - start)[sounds], bar_starts)
        runs["column"], runs["velocity"] = column[note], velocity[sounds][note]
        silent = np.zeros((2, len(counts)), RUN)
        silent["frame"], silent["length"][1] = bar_starts[:-1], counts
        bars = np.arange(len(counts))
        bar_of_run = np.concatenate([bars, bar, bars])
        order = np.argsort(bar_of_run, kind="stable")
        runs, bar_of_run = np.concatenate([silent[0], runs, silent[1]])[order], bar_of_run[order]
        seconds = (edges - bar_starts / rate)[bar_of_run]  # of the track's frame 0, for this bar
        return Encoded.from_bars(notes, runs, bar_of_run, seconds)

    def lengths(self, encoded: Encoded, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        first, last = encoded.values[start], encoded.values[end - 1]
        return (last["frame"] + last["length"] - first["frame"]).astype(int)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        firsts = np.flatnonzero(np.diff(selection.window, prepend=-1))
        start = selection.window_start[firsts]
        window, rows = unrolled(start, selection.window_end[firsts] - start)
        runs = encoded.values[rows]
        shift = (firsts - encoded.values["frame"][start])[window]
        run, step = unrolled(runs["frame"] + shift, runs["length"])
        is_note = (runs["velocity"] > 0)[run]
        note, of_bar = run[is_note], run[~is_note]

        values = np.zeros((len(selection.index), self.spec.width), np.float32)
        levels = np.multiply(runs["velocity"], self.scale, dtype=np.float32)
        values[step[is_note], runs["column"][note]] = levels[note]
        assert encoded.positions is not None
        seconds, step = selection.window_seconds.copy(), step[~is_note]
        frame = step - shift[of_bar]
        seconds[step] = encoded.positions[rows[of_bar]] + frame / self.frames_per_second
        return values, (seconds - selection.window_seconds).astype(np.float32)


def _within_bars(
    first: np.ndarray, end: np.ndarray, bar_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ranges of frames, cut at the bar lines: the runs, and each one's range and bar."""
    first_bar, last_bar = np.searchsorted(bar_starts, [first, end - 1], side="right") - 1
    source, bar = unrolled(first_bar, last_bar - first_bar + 1)
    runs = np.zeros(len(bar), RUN)
    runs["frame"] = np.maximum(first[source], bar_starts[bar])
    runs["length"] = np.minimum(end[source], bar_starts[bar + 1]) - runs["frame"]
    return runs, source, bar


class Roll30(PianoRoll):
    frames_per_second = 30


class Roll50(PianoRoll):
    frames_per_second = 50
