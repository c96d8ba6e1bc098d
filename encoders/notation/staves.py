"""Which staff and voice each note is in, how long it is written, and what its head looks like."""

from dataclasses import dataclass

import numpy as np

from encoders.notation.rhythm import Grid
from encoders.notes import Notes
from encoders.pitches import ROLE, ROLE_OF_PITCH, ROLES

# The line or space of each role on a drum staff, and its head.
_OF_ROLE = {
    "kick": ("F4", "normal"),
    "snare": ("C5", "normal"),
    "side stick": ("C5", "x"),
    "closed hi-hat": ("G5", "x"),
    "open hi-hat": ("G5", "circle-x"),
    "hi-hat pedal": ("D4", "x"),
    "ride": ("F5", "x"),
    "bell": ("F5", "diamond"),
    "crash": ("A5", "x"),
    "high tom": ("E5", "normal"),
    "low tom": ("A4", "normal"),
    "hand drum": ("B4", "triangle"),
    "shaker": ("B5", "triangle"),
}
_OF_PITCH = {45: ("D5", "normal"), 47: ("D5", "normal"), 56: ("E5", "triangle"), 39: ("B4", "x")}
_FEET = (ROLE["kick"], ROLE["hi-hat pedal"])
GHOST_SHARE = 0.45  # of the snare's accents
MIDDLE_C = 60
TWO_HANDS_SEMITONES = 20
LEGATO = 1.15  # players release a little early


@dataclass(frozen=True)
class Voice:
    notes: np.ndarray
    ends: np.ndarray
    """Of each note, in ticks."""
    clef: str
    staff: int = 1
    stem: str = ""


def drum_head(pitch: int) -> tuple[str, str]:
    return _OF_PITCH.get(pitch) or _OF_ROLE[list(ROLES)[ROLE_OF_PITCH[pitch]]]


def ghost_notes(notes: Notes) -> np.ndarray:
    is_snare = notes.is_drum & (ROLE_OF_PITCH[notes.pitch] == ROLE["snare"])
    accent = np.percentile(notes.velocity[is_snare], 95) if is_snare.any() else 0
    return is_snare & (notes.velocity < GHOST_SHARE * accent)


def drum_voices(notes: Notes, hits: np.ndarray, grid: Grid) -> list[Voice]:
    """Hands and feet. A hit lasts to the voice's next one, or to the end of its beat."""
    is_foot = np.isin(ROLE_OF_PITCH[notes.pitch[hits]], _FEET)
    voices = []
    for own, stem in ((hits[~is_foot], "up"), (hits[is_foot], "down")):
        stops = np.union1d(grid.onset[own], grid.beat_lines())
        ends = stops[np.searchsorted(stops, grid.onset[own], "right")]
        voices.append(Voice(own, ends, "percussion", stem=stem))
    return voices


def pitched_voices(notes: Notes, part: np.ndarray, grid: Grid) -> list[Voice]:
    """One staff; or for chords over a wide range, one for each hand."""
    pitch, onset = notes.pitch[part], grid.onset[part]
    low, middle, high = np.percentile(pitch, [5, 50, 95])
    if high - low < TWO_HANDS_SEMITONES or len(np.unique(onset)) == len(onset):
        return [Voice(part, _ends(notes, part, grid), "G" if middle >= MIDDLE_C else "F")]
    bars = np.split(pitch, np.flatnonzero(np.diff(notes.bar[part])) + 1)
    is_upper = np.concatenate([own >= _between_hands(own) for own in bars])
    upper, lower = part[is_upper], part[~is_upper]
    return [
        Voice(upper, _ends(notes, upper, grid), "G"),
        Voice(lower, _ends(notes, lower, grid), "F", staff=2),
    ]


def _between_hands(pitch: np.ndarray) -> float:
    """Halfway between a bar's low notes and its high ones, but near middle C."""
    line = float(pitch.mean())
    if (pitch < line).any():
        line = (pitch[pitch < line].mean() + pitch[pitch >= line].mean()) / 2
    return float(np.clip(line, MIDDLE_C - 5, MIDDLE_C + 9))


def _ends(notes: Notes, voice: np.ndarray, grid: Grid) -> np.ndarray:
    """A chord lasts to the beat nearest to its release, or to the staff's next chord."""
    starts, chord = np.unique(grid.onset[voice], return_inverse=True)
    stops, held = np.union1d(starts, grid.beat_lines()), np.zeros(len(starts))
    np.maximum.at(held, chord, notes.duration_beats[voice])
    released = starts + grid.ticks_per_beat * np.minimum(LEGATO * held, held + LEGATO - 1)
    nearest = np.searchsorted((stops[1:] + stops[:-1]) / 2, released)
    ends = stops[np.maximum(nearest, np.searchsorted(stops, starts, "right"))]
    return np.minimum(ends, np.append(starts[1:], stops[-1]))[chord]


def key_signature(pitch: np.ndarray) -> int:
    """Its sharps, or below 0 its flats: those that leave the fewest notes with an accidental."""
    counts = np.bincount(pitch % 12, minlength=12)
    return max(
        sorted(range(-6, 7), key=abs),
        key=lambda fifths: counts[7 * np.arange(fifths - 1, fifths + 6) % 12].sum(),
    )


def spelling(pitch: int, fifths: int) -> tuple[str, int, int]:
    """The step, alteration and octave that are nearest to the key on the line of fifths."""
    lowest = fifths - 3
    place = lowest + (7 * pitch - lowest) % 12
    alteration, step = divmod(place + 1, 7)
    return "FCGDAEB"[step], alteration, (pitch - alteration) // 12 - 1
