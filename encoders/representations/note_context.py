"""A step is a note, described by how it moves, where it falls and what it repeats.

Nothing depends on the key, the tempo or the velocities, and times are on a grid of 24 per beat. A
note's length is the time to the next onset, so that articulation hardly counts either. In a whole
arrangement the drums and the pitched notes are described apart, and a last column marks the drums.
"""

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import Notes
from encoders.pitches import COARSE
from encoders.representations.note_context_layout import GRID, NOTE, WIDTH
from encoders.settings import EncoderSettings


class NoteContext(Encoder):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self.columns = COARSE[settings.instrument]
        self.spec = Spec(width=WIDTH + (settings.instrument == "all"))

    def encode(self, notes: Notes) -> Encoded:
        lines = np.rint(notes.bar_lines_beats * GRID)
        onset = np.maximum(np.rint(notes.onset_beats * GRID), lines[notes.bar])
        columns = {
            "onset": onset,
            "bar": notes.bar,
            "in_bar": onset - lines[notes.bar],
            "bar_length": np.diff(lines)[notes.bar].clip(1),
            "duration": np.rint(notes.duration_beats * GRID).clip(0, 2**20),
            "pitch": notes.pitch,
            "role": COARSE["drums"].of_pitch[notes.pitch],
            "is_drum": notes.is_drum,
        }
        order = np.lexsort((notes.pitch, onset, notes.bar))
        values = np.stack([columns[name] for name in NOTE], 1).astype(np.int32)[order]
        return Encoded.from_bars(notes, values, notes.bar)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        from encoders.representations.note_context_loops import (
            describe_windows,  # numba is slow to import
        )

        first = np.flatnonzero(np.diff(selection.window, prepend=-1))
        values = np.zeros((len(selection.index), self.spec.width), np.float32)
        ranges = selection.window_start[first], selection.window_end[first]
        describe_windows(encoded.values, *ranges, first, values)
        return values, selection.index
