"""A step is a note as it was played, in a few small fields. Nothing depends on bars or beats.

Each field is a one-hot, so that a network's first layer sums an embedding of each.
"""

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import Notes
from encoders.profiles.hearing import CHORD_SECONDS, key_fits
from encoders.settings import EncoderSettings

WIDEST_INTERVAL = 24
SECONDS = 2.0 ** np.arange(-5.75, 2, 0.5)  # the edges between the steps of a time
TIMES = len(SECONDS) + 1
NO_DEGREE, DRUM_KIT = 12, 16
FIELDS = {
    "degree": NO_DEGREE + 1,
    "interval": 2 * WIDEST_INTERVAL + 1,
    "gap": TIMES,
    "length": TIMES,
    "pedal": TIMES // 2 + 1,
    "velocity": 16,
    "place in the chord": 6,
    "program": DRUM_KIT + 1,
}


class NoteFields(Encoder):
    steps_are_notes = True

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        sizes = [*FIELDS.values(), len(self.columns)]
        self._starts = np.cumsum(sizes) - sizes
        self.spec = Spec(width=sum(sizes))

    def encode(self, notes: Notes) -> Encoded:
        """The degree is stored as the pitch class, since the key is that of a window."""
        onset, end = notes.onset_seconds, notes.end_seconds
        gap, number = np.diff(onset, prepend=-np.inf), np.arange(len(notes))
        in_chord = number - np.maximum.accumulate(number * (gap > CHORD_SECONDS))
        pitched, interval = ~notes.is_drum, np.zeros(len(notes), int)
        interval[np.flatnonzero(pitched)[1:]] = np.diff(notes.pitch[pitched].astype(int))
        fields = {
            "degree": np.where(pitched, notes.pitch % 12, NO_DEGREE),
            "interval": interval.clip(-WIDEST_INTERVAL, WIDEST_INTERVAL) + WIDEST_INTERVAL,
            "gap": np.searchsorted(SECONDS, gap),
            "length": np.searchsorted(SECONDS, end - onset),
            "pedal": np.searchsorted(SECONDS, notes.sustained_end_seconds - end) // 2,
            "velocity": notes.velocity // 8,
            "place in the chord": in_chord.clip(max=FIELDS["place in the chord"] - 1),
            "program": np.where(pitched, notes.program // 8, DRUM_KIT),
        }
        values = np.c_[*(fields[name] for name in FIELDS), self.columns.of_pitch[notes.sound]]
        return Encoded.from_bars(notes, values.astype(np.uint8), notes.bar)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        fields = encoded.values[selection.window_start + selection.index].astype(int)
        window, pitch_class = selection.window, fields[:, 0]
        is_pitched = pitch_class != NO_DEGREE
        cells = 12 * window + pitch_class % 12
        chroma = np.bincount(cells, selection.real & is_pitched, 12 * (window[-1] + 1))
        tonic = key_fits(chroma.reshape(-1, 12)).round(9).argmax(1)
        fields[:, 0] = np.where(is_pitched, (pitch_class - tonic[window]) % 12, NO_DEGREE)
        pitched = np.flatnonzero(is_pitched)
        fields[pitched[np.diff(window[pitched], prepend=-1) > 0], 1] = WIDEST_INTERVAL  # none yet
        values = np.zeros((len(fields), self.spec.width), np.float32)
        np.put_along_axis(values, fields + self._starts, 1, 1)
        return values, selection.index
