"""Note tuples: a step is a note, as its pitch one-hot, velocity, duration and time since the last.

Both times are in seconds, and stop at `LONGEST_SECONDS` so that a long rest can't swamp the rest.
"""

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import MAX_VELOCITY, Notes
from encoders.settings import EncoderSettings

LONGEST_SECONDS = 4


class NoteTuple(Encoder):
    steps_are_notes = True

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.spec = Spec(width=len(self.columns) + 3, position="seconds")

    def encode(self, notes: Notes) -> Encoded:
        """The pitch is stored as its column's number, and `gather` makes it a one-hot."""
        onset = notes.onset_seconds
        values = np.zeros((len(notes), 4), np.float32)
        values[:, 0] = self.columns.of_pitch[notes.sound]
        values[:, 1] = notes.velocity / MAX_VELOCITY
        values[:, 2] = np.minimum(notes.end_seconds - onset, LONGEST_SECONDS)
        values[1:, 3] = np.minimum(np.diff(onset), LONGEST_SECONDS)
        return Encoded.from_bars(notes, values, notes.bar, onset)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        stored, positions = super().gather(encoded, selection)
        values = np.zeros((len(stored), self.spec.width), np.float32)
        values[np.arange(len(values)), stored[:, 0].astype(int)] = 1
        values[:, -3:] = stored[:, 1:]
        return values, positions
