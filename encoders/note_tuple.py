"""Note tuples: a step is a hit, as its drum one-hot, velocity, duration and time since the last.

Both times are in seconds, and stop at `LONGEST_SECONDS` so that a long rest can't swamp the rest.
"""

import numpy as np

from encoders.drum_kit import DRUM_COUNT, DRUM_OF_PITCH
from encoders.encoder import Encoded, Encoder, Spec
from encoders.notes import MAX_VELOCITY, Notes

LONGEST_SECONDS = 4


class NoteTuple(Encoder):
    spec = Spec(width=DRUM_COUNT + 3, position="seconds")

    def encode(self, notes: Notes) -> Encoded:
        onset = notes.onset_seconds
        values = np.zeros((len(notes), self.spec.width), np.float32)
        values[np.arange(len(notes)), DRUM_OF_PITCH[notes.pitch]] = 1
        values[:, -3] = notes.velocity / MAX_VELOCITY
        values[:, -2] = np.minimum(notes.end_seconds - onset, LONGEST_SECONDS)
        values[1:, -1] = np.minimum(np.diff(onset), LONGEST_SECONDS)
        return Encoded.from_bars(notes, values, notes.bar, onset)
