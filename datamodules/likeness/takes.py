"""Takes of one groove: drum tracks at one tempo whose average bars are alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from encoders.notes import Notes
from encoders.pitches import ROLE_OF_PITCH, ROLES

ALIKE_BARS = 0.75
# Loops of one style share most of their hits, and have no player to blur them.
ALIKE_PROGRAMMED_BARS = 0.99
BAR_PLACES = 16
ON_THE_CLICK = 0.2
ON_THE_GRID = 0.95
SWUNG_PLACES = 6
BLOCK = 400
DEALS = 3

type Likenesses = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Tracks, their partners, and how similar they are."""


def takes(tracks: Sequence[Notes], partners: int) -> Iterator[Likenesses]:
    drums = np.flatnonzero([notes.is_drum.all() for notes in tracks])
    grooves = [tracks[number] for number in drums.tolist()]
    bars = np.array([_average_bar(notes) for notes in grooves], np.float32)
    played = np.array([_is_played_to_a_click(notes) for notes in grooves])
    bpm = np.array([round(notes.mean_bpm) for notes in grooves])
    random = np.random.default_rng(0)
    for tempo in np.unique(bpm):
        alike = np.flatnonzero(bpm == tempo)
        for _ in range(DEALS if len(alike) > BLOCK else 1):
            for block in _blocks(alike, bars, random):
                similarity = bars[block] @ bars[block].T
                both_played = played[block, None] & played[block]
                similarity *= similarity >= np.where(both_played, ALIKE_BARS, ALIKE_PROGRAMMED_BARS)
                np.fill_diagonal(similarity, 0)
                closest = np.argpartition(-similarity, min(partners, len(block) - 1))[:, :partners]
                row, place = np.nonzero(np.take_along_axis(similarity, closest, 1))
                column = closest[row, place]
                yield drums[block[row]], drums[block[column]], similarity[row, column]


def _blocks(
    rows: np.ndarray, bars: np.ndarray, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Similar bars, few enough to compare all with all: halved along the line between any two."""
    if len(rows) <= BLOCK:
        yield rows
        return
    one, other = bars[random.choice(rows, 2, replace=False)]
    for half in np.array_split(rows[np.argsort(bars[rows] @ (one - other), kind="stable")], 2):
        yield from _blocks(half, bars, random)


def _is_played_to_a_click(notes: Notes) -> bool:
    """Near the grid, or its bars would mean nothing; but not on it, nor swung by a program."""
    turn = np.exp(2j * np.pi * notes.onset_beats)
    if max(abs((turn**steps).mean()) for steps in (2, 3, 4)) < ON_THE_CLICK:
        return False
    places = len(np.unique(np.rint(notes.onset_beats * 480) % 480))
    return abs((turn**24).mean()) < ON_THE_GRID and places > SWUNG_PLACES


def _average_bar(notes: Notes) -> np.ndarray:
    cells = notes.place_in_bar(BAR_PLACES) * len(ROLES) + ROLE_OF_PITCH[notes.pitch]
    total = np.bincount(cells, notes.velocity + 1.0, BAR_PLACES * len(ROLES))
    return np.sqrt(total / total.sum())
