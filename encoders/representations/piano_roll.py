"""Piano rolls: a step is a frame, with each drum's or key's velocity for as long as its note lasts.

Frames restart at every bar, so that a window's frames do not depend on where it lies in its track.
A note fills at least one frame. Two hits of one drum in one frame keep the louder.
"""

import numpy as np

from encoders.encoder import Encoded, Encoder, Spec
from encoders.notes import ANTICIPATION_BEATS, MAX_VELOCITY, Notes
from encoders.settings import EncoderSettings

_TOLERANCE = 1e-6  # of a frame, so that exact ties go the same way everywhere in a track


class PianoRoll(Encoder):
    frames_per_second: int
    scale = 1 / MAX_VELOCITY

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.spec = Spec(width=len(self.columns), position="seconds")

    def encode(self, notes: Notes) -> Encoded:
        rate, width = self.frames_per_second, self.spec.width
        edges = notes.tempo.seconds(notes.bar_lines_beats - ANTICIPATION_BEATS)
        counts = np.maximum(np.rint(np.diff(edges) * rate + _TOLERANCE), 1).astype(int)
        bar_starts = np.append(0, np.cumsum(counts))
        seconds = (edges - bar_starts / rate)[:-1].repeat(counts) + np.arange(counts.sum()) / rate

        into_bar = ((notes.onset_seconds - edges[notes.bar]) * rate + _TOLERANCE).astype(int)
        first = bar_starts[notes.bar] + np.minimum(into_bar, counts[notes.bar] - 1)
        frames = (notes.end_seconds - notes.onset_seconds) * rate
        length = np.maximum(np.rint(frames + _TOLERANCE), 1)
        # With the pitches' rows laid end to end, a note ends at the latest where the next begins.
        row_start = self.columns.of_pitch[notes.sound].astype(int) * len(seconds)
        start, end = row_start + first, row_start + np.minimum(first + length, len(seconds))
        order = np.lexsort((notes.velocity, start))
        start, end, velocity = start[order], end[order].astype(int), notes.velocity[order]
        end[:-1] = np.minimum(end[:-1], start[1:])
        runs = np.diff(np.c_[start, end].ravel(), prepend=0, append=width * len(seconds))
        levels = np.zeros(len(runs), np.uint8)
        levels[1::2] = velocity
        roll = levels.repeat(runs).reshape(width, -1)
        return Encoded(np.ascontiguousarray(roll.T), bar_starts, seconds)


class Roll30(PianoRoll):
    frames_per_second = 30


class Roll50(PianoRoll):
    frames_per_second = 50
