"""Performance events (Oore et al. 2018), as in J. Guo's entry to the CSMT 2020 data challenge.

Id 0 pads and id 1 ends a window. Then come 88 note-ons, 88 note-offs, a time shift for each step up
to one second, and the velocity bins. A note lasts a step or more. Windows stop at `max_events`.
For a whole arrangement, the 22 drums follow the 88 keys.
"""

from collections import defaultdict, deque

import numpy as np

from encoders.encoder import Encoded, Encoder, Selection, Spec
from encoders.notes import DEFAULT_BPM, DRUM_SOUNDS, MAX_VELOCITY, Notes, TempoMap
from encoders.pitches import DRUM_NAMES, EXACT, HIGHEST_KEY, LOWEST_KEY
from encoders.settings import EncoderSettings

END, FIRST_ON = 1, 2
DECODED_VELOCITY = 100


class Performance(Encoder):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__(settings)
        self._sounds = [*range(LOWEST_KEY, HIGHEST_KEY + 1)]
        if settings.instrument == "all":
            self._sounds += [DRUM_SOUNDS + pitch for pitch in DRUM_NAMES]
        else:
            self.columns = EXACT["pitched"]  # for drums too
        self.first_off = FIRST_ON + len(self.columns)
        self.first_shift = self.first_off + len(self.columns)
        self.first_bin = self.first_shift + settings.steps_per_second
        self.spec = Spec(vocabulary=self.first_bin + settings.velocity_bins)

    @property
    def names(self) -> list[str]:
        """What each id means."""
        keys, settings = self._sounds, self.settings
        return [
            *("PAD", "END", *(f"Note{way}_{key}" for way in ("On", "Off") for key in keys)),
            *(f"TimeShift_{step + 1}" for step in range(settings.steps_per_second)),
            *(f"Velocity_{number}" for number in range(settings.velocity_bins)),
        ]

    def encode(self, notes: Notes) -> Encoded:
        rate, bins, count = self.settings.steps_per_second, self.settings.velocity_bins, len(notes)
        onset = _nearest_step(notes.onset_seconds, rate)
        end_seconds = np.minimum(notes.end_seconds, notes.bar_lines_seconds[-1] + 60)
        end = np.maximum(_nearest_step(end_seconds, rate), onset + 1)
        key = self.columns.of_pitch[notes.sound].astype(int)
        order = np.argsort(np.r_[end, onset], kind="stable")  # at one step, note-offs come first
        is_on, note = order >= count, order % count
        seconds, rest = np.divmod(np.diff(np.r_[end, onset][order], prepend=0), rate)

        velocity_bin = (notes.velocity.astype(int) - 1).clip(0) * bins // MAX_VELOCITY
        changes = (np.diff(velocity_bin, prepend=-1) != 0) | (np.diff(notes.bar, prepend=-1) != 0)
        ids = np.c_[
            np.full(2 * count, self.first_shift + rate - 1),
            self.first_shift + rest - 1,
            self.first_bin + velocity_bin[note],
            np.where(is_on, FIRST_ON, self.first_off) + key[note],
        ]
        repeats = np.c_[seconds, rest > 0, is_on & changes[note] & (bins > 0), np.ones_like(rest)]
        # A note-off goes with the bar of the latest note-on, and a shift with the event after it.
        bar = np.maximum.accumulate(np.where(is_on, notes.bar[note], 0))
        values = ids.astype(np.int32).ravel().repeat(repeats.ravel())
        return Encoded.from_bars(notes, values, bar.repeat(repeats.sum(1)))

    def window_lengths(self, steps: np.ndarray) -> np.ndarray:
        return np.minimum(steps + 1, self.settings.max_events)

    def gather(self, encoded: Encoded, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        rows = selection.window_start + selection.index
        ids = encoded.values.take(rows, mode="clip")
        return np.where(rows < selection.window_end, ids, END), selection.index

    def decode(self, ids: np.ndarray) -> Notes:
        """Events back to notes, at 120 bpm. A note that is never ended lasts to the last event."""
        bins, step, velocity = self.settings.velocity_bins, 0, DECODED_VELOCITY
        rows: list[list[int]] = []  # onset, end, sound, velocity
        sounding: dict[int, deque[list[int]]] = defaultdict(deque)
        for event in ids.tolist():
            if event >= self.first_bin:
                velocity = 1 + int((event - self.first_bin + 0.5) * MAX_VELOCITY / bins)
            elif event >= self.first_shift:
                step += event - self.first_shift + 1
            elif event >= self.first_off and sounding[event - self.first_off]:
                sounding[event - self.first_off].popleft()[1] = step
            elif FIRST_ON <= event < self.first_off:
                rows.append([step, -1, self._sounds[event - FIRST_ON], velocity])
                sounding[event - FIRST_ON].append(rows[-1])
        if not rows:
            raise ValueError("the events have no note-on")
        onset, end, sound, velocities = np.array(rows).T
        beats_per_step = DEFAULT_BPM / 60 / self.settings.steps_per_second
        return Notes.arrange(
            onset * beats_per_step,
            (np.where(end < 0, step, end) - onset) * beats_per_step,
            sound % DRUM_SOUNDS,
            velocities,
            TempoMap.constant(DEFAULT_BPM),
            instrument=self.settings.instrument,
            is_drum=(sound >= DRUM_SOUNDS) | (self.settings.instrument == "drums"),
        )


def _nearest_step(seconds: np.ndarray, rate: int) -> np.ndarray:
    return np.floor(seconds * rate + 0.5 + 1e-9).astype(np.int64)
