"""Whether a track is like any that a model was trained on, going by its texture.

Tempo, key, loudness, bars and length hardly count, so the same music in another form is familiar.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from encoders.beats.pulse import chord_starts
from encoders.notes import Notes
from encoders.pitches import ROLE_OF_PITCH, grouped_roles

MOST_TRACKS = 2000
ENOUGH_NOTES = 12
# A track is strange if it is this much further from all than nearly any is from its neighbour.
USUAL_PERCENTILE, MARGIN, LEAST_REACH = 99, 1.25, 3.0


class Trait(NamedTuple):
    step: float
    """A difference that a listener would notice."""
    more: str
    less: str


def _counted(step: float, things: str) -> Trait:
    return Trait(step, f"far more {things}", f"far fewer {things}")


TRAITS = (
    _counted(0.5, "notes"),
    _counted(0.15, "drum hits"),
    Trait(0.25, "a far more even rhythm", "a far less even rhythm"),
    Trait(0.5, "far more varied note values", "far less varied note values"),
    _counted(0.08, "chords"),
    _counted(0.5, "notes that sound at once"),
    Trait(0.5, "a far wider range", "a far narrower range"),
    Trait(12, "a far higher register", "a far lower register"),
    _counted(0.2, "repeated notes"),
    _counted(0.2, "steps"),
    _counted(0.15, "wide leaps"),
    _counted(0.08, "notes outside a key"),
    _counted(0.5, "different pitches"),
    _counted(1, "instruments"),
    *(_counted(0.2, f"hits on {part}") for part in ("the kick", "the snare", "toms", "cymbals")),
    _counted(0.2, "hits on percussion"),
    _counted(0.25, "drums that are struck together"),
    _counted(1, "different drums"),
)
_PITCHED, _DRUMS = slice(4, 14), slice(14, None)
_STEPS = np.array([trait.step for trait in TRAITS])
_PART_OF_PITCH = grouped_roles(
    (
        *(("kick",), ("snare", "side stick"), ("high tom", "low tom")),
        ("closed hi-hat", "open hi-hat", "hi-hat pedal", "ride", "bell", "crash"),
        ("hand drum", "shaker"),
    )
)
_SCALES = np.array([np.roll([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1], key) for key in range(12)])


@dataclass(frozen=True)
class Familiarity:
    known: np.ndarray
    """(tracks, traits), in steps."""
    reach: np.ndarray
    """How far from the nearest of them a track may be. One number."""

    @classmethod
    def of(cls, tracks: Sequence[Notes], clusters: np.ndarray) -> Self:
        """`clusters` are shared by copies and takes, which say nothing of how tracks differ."""
        chosen = np.unique(np.linspace(0, len(tracks) - 1, MOST_TRACKS).round().astype(int))
        known = np.array([traits(tracks[n]) for n in chosen])
        squares, apart = (known**2).sum(1), -2 * known @ known.T
        apart += squares
        apart += squares[:, None]
        apart[clusters[chosen, None] == clusters[chosen]] = np.inf
        nearest = np.sqrt(np.nan_to_num(apart.min(1), posinf=0).clip(0))
        reach = max(MARGIN * np.percentile(nearest, USUAL_PERCENTILE), LEAST_REACH)
        return cls(known.astype(np.float16), np.array([reach]))

    def strangeness(self, notes: Notes) -> str:
        """Why the track is unlike all known ones. Empty if it is like some."""
        differences = traits(notes) - self.known
        nearest = differences[(differences**2).sum(1).argmin()]
        if np.linalg.norm(nearest) <= self.reach[0]:
            return ""
        most = np.abs(nearest).argmax()
        what = TRAITS[most].more if nearest[most] > 0 else TRAITS[most].less
        return f"it is unlike all that the model was trained on, with {what} than the nearest"


def traits(notes: Notes) -> np.ndarray:
    seconds, values = notes.onset_seconds, np.zeros(len(TRAITS))
    gaps = np.log2(np.diff(seconds[chord_starts(seconds)]))
    values[:2] = np.log2(min(len(notes), ENOUGH_NOTES)), notes.is_drum.mean()
    if len(gaps) > 1:
        values[2:4] = (np.abs(np.diff(gaps)) < 0.25).mean(), np.abs(gaps - np.median(gaps)).mean()
    if (own := ~notes.is_drum).any():
        values[_PITCHED] = _pitched(notes, own, seconds[own])
    if (own := notes.is_drum).any():
        # The few drums of a band say little about it.
        values[_DRUMS] = np.array(_drums(notes.pitch[own], seconds[own])) * own.mean() ** 0.5
    return values / _STEPS


def _pitched(notes: Notes, own: np.ndarray, seconds: np.ndarray) -> list[float]:
    pitch, first = notes.pitch[own].astype(int), chord_starts(seconds)
    onset, held = notes.onset_beats[own], notes.duration_beats[own]
    # A note's neighbours are those that start before its middle, so legato is not a second voice.
    overlapped = np.searchsorted(onset, onset + held / 2, "right") - np.arange(len(onset))
    moves = np.abs(np.diff(np.maximum.reduceat(pitch, first)))
    classes = np.bincount(pitch % 12, minlength=12) / len(pitch)
    return [
        1 - len(first) / len(pitch),
        np.log2(overlapped.mean()),
        np.log2(1 + pitch.std()),
        pitch.mean(),
        *np.bincount(np.digitize(moves, [1, 3, 8]), minlength=4)[[0, 1, 3]] / max(len(moves), 1),
        1 - (_SCALES @ classes).max(),
        _variety(classes),
        _variety(np.bincount(notes.program[own]) / len(pitch)),
    ]


def _drums(pitch: np.ndarray, seconds: np.ndarray) -> list[float]:
    return [
        *np.sqrt(np.bincount(_PART_OF_PITCH[pitch], minlength=5) / len(pitch)),
        1 - len(chord_starts(seconds)) / len(pitch),
        _variety(np.bincount(ROLE_OF_PITCH[pitch]) / len(pitch)),
    ]


def _variety(shares: np.ndarray) -> float:
    """Their entropy, in bits."""
    return float(-shares @ np.log2(shares.clip(1e-12)))
