"""A step is a beat: twelve slots, each with a velocity and a presence for every part of the kit.

A hit between two slots is shared between them, which keeps its timing. Velocities are relative to
their window's mean. For pitched music the columns are the pitch classes. Durations are left out.
"""

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import MAX_VELOCITY, Notes
from encoders.pitches import COARSE
from encoders.representations import loudness
from encoders.settings import EncoderSettings

SLOTS = 12
PLACES = 4  # a one-hot of the beat's place in its bar
_FULL = 255


class BeatGrid(Encoder):
    scale = 1 / _FULL
    is_sparse = True

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.columns = COARSE[settings.instrument]
        self.cells = SLOTS * len(self.columns)
        self.spec = Spec(width=2 * self.cells + PLACES)

    def encode(self, notes: Notes) -> Encoded:
        lines = notes.bar_lines_beats
        beats = np.ceil(np.diff(lines) - 1e-9).astype(int).clip(1)
        bar_starts = np.append(0, np.cumsum(beats))
        # A step starts one slot early, so that a beat which is played early stays in its step.
        last_slot = beats[notes.bar] * SLOTS - 1
        place = ((notes.onset_beats - lines[notes.bar]) * SLOTS + 1).round(6).clip(0, last_slot)
        slot = np.r_[np.floor(place), np.ceil(place)].astype(int)
        share = np.r_[1 - place % 1, place % 1]

        beat, slot = np.divmod(np.tile(bar_starts[notes.bar], 2) * SLOTS + slot, SLOTS)
        column = np.tile(self.columns.of_pitch[notes.sound], 2)
        cell = beat * self.spec.width + slot * len(self.columns) + column
        values = np.zeros((bar_starts[-1], self.spec.width), np.uint8)
        velocity = share * np.tile(notes.velocity, 2) / MAX_VELOCITY
        for cells, level in ((cell, velocity), (cell + self.cells, share)):
            np.maximum.at(values.ravel(), cells, np.rint(level * _FULL).astype(np.uint8))
        step = np.arange(len(values))
        values[step, 2 * self.cells + (step - bar_starts[:-1].repeat(beats)) % PLACES] = _FULL
        return Encoded(values, bar_starts)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        values, positions = super().gather(encoded, selection)
        loudness.level(values[:, : self.cells], values[:, self.cells : 2 * self.cells], selection)
        return values, positions
