"""Statistics of pitch, harmony, melody and bass."""

import numpy as np

from encoders.pitches import PITCH_CLASSES
from encoders.profiles.features import Features, correlation, entropy, mean, shares, spread
from encoders.profiles.hearing import Hearing, key_fits, unit_rows

DEGREES = ("1", "b2", "2", "b3", "3", "4", "#4", "5", "b6", "6", "b7", "7")
INTERVALS = ("unison", "m2", "M2", "m3", "M3", "P4", "tritone", "P5", "m6", "M6", "m7", "M7")
_LEAPS = (*INTERVALS[1:], "octave", "over an octave")
STEPS = (*(f"down {leap}" for leap in _LEAPS[::-1]), "repeated", *(f"up {leap}" for leap in _LEAPS))
OCTAVES = tuple(f"octave {number}" for number in range(1, 8))
CHORDS = {
    "single note": (0,),
    "fifth": (0, 7),
    "major third": (0, 4),
    "minor third": (0, 3),
    "major": (0, 4, 7),
    "minor": (0, 3, 7),
    "diminished": (0, 3, 6),
    "augmented": (0, 4, 8),
    "suspended": (0, 5, 7),
    "dominant seventh": (0, 4, 7, 10),
    "major seventh": (0, 4, 7, 11),
    "minor seventh": (0, 3, 7, 10),
    "half-diminished": (0, 3, 6, 10),
    "diminished seventh": (0, 3, 6, 9),
    "major with a ninth": (0, 2, 4, 7),
    "minor with a ninth": (0, 2, 3, 7),
}
# A row for each chord on each root.
CHORD_TEMPLATES = unit_rows(
    np.array(
        [
            np.isin((np.arange(12) - root) % 12, chord)
            for chord in CHORDS.values()
            for root in range(12)
        ],
        float,
    )
)
_MOTIONS = ("contrary", "oblique", "similar", "parallel")


def pitch(heard: Hearing) -> Features:
    block = heard.blocks(2)
    register = np.bincount(block, heard.pitch) / np.bincount(block)
    return {
        **spread("pitch", heard.pitch),
        **spread("register in 2 s", register),
        **shares("notes in", (heard.pitch // 12 - 2).clip(0, len(OCTAVES) - 1), OCTAVES),
        **shares("pitch class", heard.pitch % 12, PITCH_CLASSES),
        **shares("degree", heard.degree, DEGREES, heard.weight),
        "variety of pitches": entropy(heard.pitch),
        "variety of pitch classes": entropy(heard.degree),
    }


def harmony(heard: Hearing) -> Features:
    major, minor = heard.fits.reshape(2, 12).max(1) if len(heard.pitch) else (np.nan, np.nan)
    ringing = heard.ringing
    pairs, classes = ringing.T.astype(float) @ ringing, np.arange(12)
    together = pairs[classes, (classes + np.arange(1, 7)[:, None]) % 12].sum(1)
    features = {
        "fit to a major key": float(major),
        "fit to a minor key": float(minor),
        "major over minor": float(major - minor),
        **spread("pitch classes at once", ringing.sum(1)),
        **shares("sounding together", np.arange(6), INTERVALS[1:7], together),
    }
    for seconds in (0.5, 2):
        chroma = unit_rows(heard.chroma(seconds))
        fits = chroma @ CHORD_TEMPLATES.T
        kind, root = np.divmod(fits.argmax(1), 12)
        moves = np.diff(root) % 12
        features |= shares(f"chord in {seconds} s", kind, tuple(CHORDS))
        features |= shares(f"root in {seconds} s", root, DEGREES)
        features |= shares(f"root movement in {seconds} s", moves, INTERVALS)
        features |= spread(f"fit to a chord in {seconds} s", fits.max(1))
        features |= spread(
            f"change of harmony in {seconds} s", 1 - (chroma[1:] * chroma[:-1]).sum(1)
        )
    local = key_fits(heard.chroma(6))
    keys = local.argmax(1)
    return features | {
        **spread("fit to a key in 6 s", local.max(1)),
        **spread("major over minor in 6 s", local[:, :12].max(1) - local[:, 12:].max(1)),
        "changes of key": mean(np.diff(keys) != 0),
        "time on the home tonic": mean(keys % 12 == 0),
    }


def melody(heard: Hearing) -> Features:
    tops, bottoms = (np.diff(heard.pitch[notes]) for notes in (heard.highest, heard.lowest))
    motion = np.where(tops == bottoms, 3, np.sign(tops * bottoms) + 1)
    has_both = (heard.chord_size[1:] > 1) & (heard.chord_size[:-1] > 1)
    above_bass = (heard.pitch[heard.highest] - heard.lowest_held) % 12
    return {
        **_line("melody", heard, heard.melody),
        **shares("outer voices", motion[has_both], _MOTIONS),
        **shares("top above bass", above_bass, INTERVALS),
    }


def bass(heard: Hearing) -> Features:
    return _line("bass", heard, heard.bass)


def _line(name: str, heard: Hearing, notes: np.ndarray) -> Features:
    pitches, gaps = heard.pitch[notes], np.diff(heard.onset[notes])
    steps = np.diff(pitches)
    directions = np.sign(steps[steps != 0])
    widest = len(_LEAPS)
    return {
        **spread(f"{name} pitch", pitches),
        **spread(f"{name} step size", np.abs(steps)),
        **spread(f"{name} gap in log2 s", np.log2(gaps)),
        **shares(f"{name} step", steps.clip(-widest, widest) + widest, STEPS),
        **shares(f"{name} degree", heard.degree[notes], DEGREES),
        f"{name} turns": mean(directions[1:] != directions[:-1]),
        f"{name} returns to the note before": mean((steps[1:] == -steps[:-1]) & (steps[1:] != 0)),
        f"{name} leaps after long notes": correlation(np.abs(steps), np.log2(gaps)),
        f"{name} variety of steps": entropy(steps),
        f"{name} share of chords": len(notes) / (len(heard.firsts) or np.nan),
    }
