"""A track's pitched notes as a listener sorts them: chords, a melody, a bass and a key."""

from functools import cached_property

import numpy as np

from encoders.notes import Notes
from encoders.profiles.beats import follows_its_beats

CHORD_SECONDS = 0.035
SHORTEST_SECONDS = 0.01
LONGEST_RING_SECONDS = 4.0  # by then a held note has faded

# How well each degree fits a key, from Krumhansl and Kessler (1982).
_MAJOR = (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88)
_MINOR = (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)


def _centred(rows: np.ndarray) -> np.ndarray:
    return unit_rows(rows - rows.mean(-1, keepdims=True))


_KEYS = _centred(np.array([np.roll(mode, n) for mode in (_MAJOR, _MINOR) for n in range(12)]))


def key_fits(chroma: np.ndarray) -> np.ndarray:
    """The correlation of pitch-class weights with the twelve major keys and then the minor ones."""
    return _centred(chroma) @ _KEYS.T


class Hearing:
    """Times are in seconds. Every array is empty for a track of drums alone."""

    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.has_beats = follows_its_beats(notes)
        pitched = ~notes.is_drum
        self.onset = notes.onset_seconds[pitched]
        self.length = (notes.end_seconds[pitched] - self.onset).clip(SHORTEST_SECONDS)
        self.ring = (notes.sustained_end_seconds[pitched] - self.onset).clip(SHORTEST_SECONDS)
        self.pitch = notes.pitch[pitched].astype(int)
        self.velocity = notes.velocity[pitched].astype(float)
        is_first = np.diff(self.onset, prepend=-np.inf) > CHORD_SECONDS
        self.chord = is_first.cumsum() - 1
        """Each note's chord: the notes that are struck together."""
        self.firsts = np.flatnonzero(is_first)
        self.chord_onset = self.onset[self.firsts]
        self.chord_size = np.bincount(self.chord)
        self.gap = np.diff(self.chord_onset)
        by_pitch = np.lexsort((self.pitch, self.chord))
        self.lowest = by_pitch[self.firsts]
        """Each chord's lowest note."""
        self.highest = by_pitch[self.firsts + self.chord_size - 1]

    @cached_property
    def held(self) -> np.ndarray:
        """(chords, 128): the keys that are down at each chord."""
        return self._sounding(self.length, self.pitch, 128)

    @cached_property
    def held_keys(self) -> tuple[np.ndarray, np.ndarray]:
        """The chord and the pitch of each key in `held`, from the lowest up."""
        places = np.flatnonzero(self.held)
        return places // 128, places % 128

    @cached_property
    def lowest_held(self) -> np.ndarray:
        return self.held.argmax(1)

    @cached_property
    def ringing(self) -> np.ndarray:
        """(chords, 12): the pitch classes that sound at each chord, also under the pedal."""
        return self._sounding(self.ring.clip(max=LONGEST_RING_SECONDS), self.pitch % 12, 12)

    @cached_property
    def melody(self) -> np.ndarray:
        """The notes that no held note lies above."""
        top = 127 - self.held[:, ::-1].argmax(1)
        return self.highest[self.pitch[self.highest] == top]

    @cached_property
    def bass(self) -> np.ndarray:
        return self.lowest[self.pitch[self.lowest] == self.lowest_held]

    @cached_property
    def weight(self) -> np.ndarray:
        """How much each note counts towards the harmony."""
        return np.sqrt(self.length.clip(max=LONGEST_RING_SECONDS))

    @cached_property
    def fits(self) -> np.ndarray:
        return key_fits(np.bincount(self.pitch % 12, self.weight, 12))

    @cached_property
    def tonic(self) -> int:
        """The pitch class of the key that fits best."""
        return int(self.fits.argmax()) % 12

    @cached_property
    def degree(self) -> np.ndarray:
        return (self.pitch - self.tonic) % 12

    def blocks(self, seconds: float) -> np.ndarray:
        """Each note's stretch of this length. Silent stretches are not counted."""
        block = (self.onset - self.onset[:1]) // seconds
        return (block > np.concatenate([block[:1], block[:-1]])).cumsum()

    def chroma(self, seconds: float) -> np.ndarray:
        """(blocks, 12): the weight of each degree."""
        block = self.blocks(seconds)
        count = block.max(initial=-1) + 1
        return np.bincount(12 * block + self.degree, self.weight, 12 * count).reshape(count, 12)

    def _sounding(self, seconds: np.ndarray, column: np.ndarray, columns: int) -> np.ndarray:
        # A note that overlaps the next chord by a hair is legato, and no part of it.
        end = np.searchsorted(self.chord_onset, self.onset + seconds - 2 * CHORD_SECONDS)
        changes, one = np.zeros((len(self.firsts) + 1) * columns, np.int16), np.int16(1)
        np.add.at(changes, self.chord * columns + column, one)
        np.subtract.at(changes, np.maximum(end, self.chord + 1) * columns + column, one)
        return changes.reshape(-1, columns).cumsum(0, dtype=np.int16)[:-1] > 0
