"""Statistics of rhythm, in seconds and where the beats are real in beats too, and of repetition."""

from collections.abc import Callable
from functools import cache, wraps

import numpy as np

from encoders.notes import Notes
from encoders.profiles.features import Features, counts_of, entropy, mean, nearest, shares, spread
from encoders.profiles.hearing import CHORD_SECONDS, Hearing, unit_rows
from encoders.profiles.rows import joint

SECONDS = 2.0 ** np.arange(-4.5, 2, 0.5)
RATIOS = {"1:4": 1 / 4, "1:3": 1 / 3, "1:2": 1 / 2, "2:3": 2 / 3, "5:6": 5 / 6, "1:1": 1}
RATIOS |= {"6:5": 6 / 5, "3:2": 3 / 2, "2:1": 2, "3:1": 3, "4:1": 4}
VALUES = {"32nd": 1 / 8, "triplet 16th": 1 / 6, "16th": 1 / 4, "triplet 8th": 1 / 3, "8th": 1 / 2}
VALUES |= {"triplet quarter": 2 / 3, "dotted 8th": 3 / 4, "quarter": 1, "dotted quarter": 3 / 2}
VALUES |= {"half": 2, "dotted half": 3, "whole": 4}
TWELFTHS = tuple(f"{place}/12" for place in range(12))
SIXTEENTHS = tuple(f"{place}/16" for place in range(16))
FRAMES_PER_SECOND = 50
PULSE_SECONDS = (0.25, 2.0)
MOST_COMPARED_BLOCKS = 600
MOST_COMPARED_BARS = 128


def onset_gaps(onsets: np.ndarray) -> np.ndarray:
    gaps = np.diff(onsets)
    return gaps[gaps > CHORD_SECONDS]


def rhythm(heard: Hearing) -> Features:
    """Of all notes, drums too."""
    onsets = heard.notes.onset_seconds
    onsets = onsets - onsets[0]
    gaps = onset_gaps(onsets)
    ratios = gaps[1:] / gaps[:-1]
    even = np.abs(np.log2(ratios))
    return {
        "length in log2 s": float(np.log2(onsets[-1] + 1)),
        **spread("gap in log2 s", np.log2(gaps)),
        **shares("gap", nearest(gaps, SECONDS), [f"{value:.2f} s" for value in SECONDS]),
        **shares("gap to the one before", _nearest_of(ratios, RATIOS), tuple(RATIOS)),
        **spread("unevenness of equal gaps", even[even < 0.4]),
        **spread("notes a second in log2", np.log2(1 + np.bincount(onsets.astype(int)))),
        **spread("notes in 4 s in log2", np.log2(1 + np.bincount((onsets / 4).astype(int)))),
        "variety of gaps": entropy(np.rint(4 * np.log2(gaps))),
        **_pulse(onsets, heard.notes.velocity),
    }


def _in_beats(features_of: Callable[[Hearing], Features]) -> Callable[[Hearing], Features]:
    """All NaN where the notes don't follow the file's beats."""

    @cache
    def blank() -> Features:
        return dict.fromkeys(features_of(Hearing(Notes.of_one("pitched"))), np.nan)

    @wraps(features_of)
    def guarded(heard: Hearing) -> Features:
        return features_of(heard) if heard.has_beats else blank()

    return guarded


@_in_beats
def metre(heard: Hearing) -> Features:
    notes = heard.notes
    kinds, kind_of_bar = notes.bar_kinds
    main = kinds[np.bincount(kind_of_bar).argmax()]
    onsets = np.rint(notes.onset_beats * 24) / 24
    in_melody = onsets[~notes.is_drum][heard.melody]
    features = {
        "tempo in log2 bpm": float(np.log2(notes.mean_bpm)),
        "beats in a bar": main.beats,
        "compound metre": float(main.numerator in (6, 9, 12)),
        "changes of metre": mean(np.diff(kind_of_bar) != 0),
        "distance from the grid": mean(np.abs(notes.onset_beats - np.rint(onsets * 12) / 12)),
        **shares("place in the bar", notes.place_in_bar(len(SIXTEENTHS)), SIXTEENTHS),
    }
    for name, own in (("onset", np.unique(onsets)), ("melody", np.unique(in_melody))):
        gaps, off_beat = np.diff(own), own[:-1] % 1 > 0
        features |= shares(f"{name} in the beat", np.rint(own * 12).astype(int) % 12, TWELFTHS)
        features |= shares(f"{name} value", _nearest_of(gaps, VALUES), tuple(VALUES))
        features[f"{name} syncopation"] = mean(off_beat & (own[:-1] % 1 + gaps > 1.01))
    return features


def repetition(heard: Hearing) -> Features:
    chroma = unit_rows(heard.chroma(1)[:MOST_COMPARED_BLOCKS])
    passages = unit_rows(np.hstack([chroma[:-2], chroma[1:-1], chroma[2:]]))
    earlier = np.tril(passages @ passages.T, -3)[3:]
    features = spread("likeness to an earlier 3 s", earlier.max(1, initial=0))
    lines = {
        "melody notes": heard.pitch[heard.melody],
        "melody steps": np.diff(heard.pitch[heard.melody]),
        "bass notes": heard.pitch[heard.bass],
        "gaps": nearest(heard.gap, SECONDS),
    }
    for name, line in lines.items():
        codes = line
        for length in (2, 4, 8):
            codes = joint(codes[: -length // 2], codes[length // 2 :])
            new = len(counts_of(codes)) / (len(codes) or np.nan)
            features[f"runs of {length} {name} heard before"] = 1 - new
    return features | _bar_likeness(heard)


@_in_beats
def _bar_likeness(heard: Hearing) -> Features:
    """The share of notes that two bars have in common, in three senses."""
    notes, features = heard.notes, {}
    bar, sound = notes.bar - notes.first_full_bar, notes.sound.astype(int)
    own = (bar >= 0) & (bar < MOST_COMPARED_BARS)
    place = notes.place_in_bar(48)
    for name, what in (("rhythm", 0), ("notes", sound), ("steps", np.diff(sound, prepend=0))):
        codes, column = np.unique((place + 48 * what)[own], return_inverse=True)
        has = np.zeros((bar[own].max(initial=-1) + 1, len(codes)), np.float32)
        has[bar[own], column] = 1
        common, sizes = has @ has.T, has.sum(1)
        alike = common / (sizes + sizes[:, None] - common).clip(1)
        for apart in (1, 2, 3, 4, 6, 8):
            features[f"same {name} {apart} bars later"] = mean(alike.diagonal(apart))
        closest = np.tril(alike, -1).max(1, initial=0)[1:]
        features |= spread(f"same {name} in an earlier bar", closest)
    return features


def _nearest_of(values: np.ndarray, steps: dict[str, float]) -> np.ndarray:
    return nearest(values, np.array(list(steps.values())))


def _pulse(onsets: np.ndarray, velocity: np.ndarray) -> Features:
    """The lag at which the onsets are most like themselves, and how much so."""
    shortest, longest = (int(seconds * FRAMES_PER_SECOND) for seconds in PULSE_SECONDS)
    frames = np.sqrt(np.bincount((onsets * FRAMES_PER_SECOND).astype(int), velocity))
    frames = np.convolve(frames, [1, 2, 1])
    frames -= frames.mean()
    likeness = np.correlate(np.append(frames, np.zeros(longest)), frames, "valid")
    likeness = likeness[shortest:] / (likeness[0] or 1)
    return {
        "clarity of the pulse": float(likeness.max()),
        "contrast of the pulse": float(likeness.std()),
        "pulse in log2 s": float(np.log2((shortest + likeness.argmax()) / FRAMES_PER_SECOND)),
    }
