"""The simplest reading that is true to the playing: trees for people, where models want detail."""

import json
from dataclasses import replace
from functools import cache

import numpy as np

from encoders.beats.pulse import DIVISIONS, is_quantised, pulses
from encoders.beats.tracking import refined
from encoders.notes import Notes
from encoders.pitches import ROLE, ROLE_OF_PITCH
from encoders.trees.grammar_file import BUILT_IN, parse_grammar
from encoders.trees.nodes import Trees
from encoders.trees.parser import parse

PLAYED_WEIGHT, QUANTISED_WEIGHT = 32, 1000
# Notes within both of these are a chord or a flam. A thirty-second note is further.
TOGETHER_SECONDS, TOGETHER_BEATS = 0.048, 0.11
QUICK_BEATS = 0.2
CLEAR_SWING = 0.05  # by how much triplets must fit the whole track better
PEDAL_BEATS = 0.17  # how far a hi-hat foot is from the eighth that it means
# The weights of a beat in two, three and four, and of its half in two and three.
FEELS = {
    "straight": (0.1, 3.5, 0.15, 0.3, 4.0),
    "swung eighths": (2.5, 0.1, 4.0, 2.0, 5.0),
    "swung sixteenths": (0.1, 2.5, 4.0, 3.0, 0.1),
}
THIRTY_SECOND_WEIGHT = 2.6


def simplest_trees(notes: Notes) -> Trees:
    if is_quantised(notes.onset_beats):
        return parse(notes, QUANTISED_WEIGHT, _grammar("straight"))
    onset = _without_rushing(notes)
    is_pedal = notes.is_drum & (ROLE_OF_PITCH[notes.pitch] == ROLE["hi-hat pedal"])
    feel = _feel(onset, notes.velocity * np.where(is_pedal, 0.01, 1))
    grid = 1 if feel == "swung eighths" else 2
    meant = np.rint(onset * grid) / grid
    onset = np.where(is_pedal & (np.abs(onset - meant) < PEDAL_BEATS), meant, onset)

    # Each chord is parsed as one hit, so that its size does not make it look more exact.
    chord = _chords(onset, notes)
    weight = notes.velocity**2.0 * np.where(is_pedal, 0.01, 1)
    centre = np.bincount(chord, weight * onset) / np.bincount(chord, weight)
    by_weight = np.lexsort((weight, chord))
    loudest = by_weight[np.flatnonzero(np.diff(chord[by_weight], append=-1))]
    # Quick strokes on one drum count twice, or a roll would pass for flams.
    pitch = notes.pitch[loudest]
    is_quick = (np.diff(centre) < QUICK_BEATS) & (np.diff(pitch) == 0)
    counts = 1 + (np.append(is_quick, False) | np.append(False, is_quick))
    first, sounds = counts.cumsum() - counts, np.zeros(counts.sum())
    sounds[first] = pitch
    ones = np.ones(len(sounds))
    hits = Notes.arrange(centre.repeat(counts), ones, sounds, ones, notes.tempo, notes.metres)
    trees = parse(hits, PLAYED_WEIGHT, _grammar(feel))
    return replace(trees, leaf_of_hit=trees.leaf_of_hit[first[chord]])


def _without_rushing(notes: Notes) -> np.ndarray:
    """Onsets against the player's own beat, which runs a little ahead of the click or behind it."""
    beats = np.arange(-1, notes.bar_lines_beats[-1] + 2)
    played = refined(beats, notes.onset_beats, notes.velocity.astype(float))
    return np.interp(notes.onset_beats, played, beats).clip(0)


def _feel(onset: np.ndarray, weights: np.ndarray) -> str:
    fit = dict(zip(DIVISIONS.tolist(), pulses(onset, weights).real, strict=True))
    straight = max(fit[4], fit[8]) + CLEAR_SWING
    if fit[3] > max(fit[2], straight):
        return "swung eighths"
    return "swung sixteenths" if fit[6] > straight else "straight"


def _chords(onset: np.ndarray, notes: Notes) -> np.ndarray:
    """Each note's chord, numbered in order of time."""
    reach = notes.tempo.beats(notes.onset_seconds + TOGETHER_SECONDS) - notes.onset_beats
    ends = (onset + reach.clip(max=TOGETHER_BEATS)).tolist()
    chord, count, end = np.empty(len(onset), int), 0, -1.0
    for note in np.argsort(onset, kind="stable").tolist():
        if onset[note] > end:
            count, end = count + 1, ends[note]
        chord[note] = count - 1
    return chord


@cache
def _grammar(feel: str) -> str:
    """The built-in grammar, with this feel's weights and with triplets of sixteenths."""
    grammar = parse_grammar(BUILT_IN.read_bytes()).model_dump()
    quarter, eighth, sixteenth = (
        grammar["segments"][name]["splits"] for name in ("quarter", "eighth", "sixteenth")
    )
    eighth.append(eighth[0] | {"count": 3, "into": "thirty-second"})
    for split, weight in zip(
        quarter + eighth + sixteenth, (*FEELS[feel], THIRTY_SECOND_WEIGHT), strict=True
    ):
        split["weight"] = weight
    return json.dumps(grammar)
