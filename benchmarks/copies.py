"""The search for near-duplicates: the copies that it finds, its false pairs, and its time."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from datamodules.augmentation.programmed_loops import generate_loop
from datamodules.corpus import Corpus, Track
from datamodules.likeness.duplicates import SAME, near_duplicates
from datamodules.likeness.signatures import have_signatures, signatures
from datamodules.loading.listing import Columns
from datamodules.sources import load_collection
from encoders.notes import Notes, TempoMap

COPIED_TRACKS = 200
LOOPS = 20_000

Random = np.random.Generator


def copies(data: str | None) -> Iterator[str]:
    """`data` is any labelled corpus. Its groups, if it has any, say which tracks are one song."""
    collection = load_collection(data)
    if isinstance(collection, Corpus):  # the paper's part of Groove, which has no fills
        collection = load_collection(data, columns=Columns(label="style"))
    tracks = collection.tracks
    notes = [track.notes for track in tracks]
    yield _pairs_across_groups(tracks)
    yield from _found(notes)
    yield _scaling("the whole corpus", notes)
    random, tempo = np.random.default_rng(0), TempoMap.constant(120)
    loops = [replace(generate_loop("rock", 4, random), tempo=tempo) for _ in range(LOOPS)]
    yield _scaling("similar loops at one tempo", loops)


def delayed(notes: Notes, random: Random) -> Notes:
    beats = random.uniform(0.2, 3) * notes.tempo.bpm[0] / 60
    return _saved(notes, notes.onset_beats + beats, notes.tempo.moved(beats))


def under_other_tempi(notes: Notes, random: Random) -> Notes:
    """The same beats, with a tempo that wanders from bar to bar."""
    lines = notes.bar_lines_beats
    bpm = random.uniform(60, 180) * (1 + 0.05 * np.sin(lines / 10 + random.uniform(0, 7)))
    return _saved(notes, notes.onset_beats, TempoMap(lines, bpm))


def retimed(notes: Notes, random: Random) -> Notes:
    """The same sound after some silence, with a tempo that swings by 3%, saved at 120 bpm."""
    seconds, turn = notes.onset_seconds, 2 * np.pi / random.uniform(20, 60)
    swing = 0.03 / turn * np.sin(turn * seconds + random.uniform(0, 7))
    seconds = seconds + swing - swing[0] + random.uniform(0.2, 3)
    return _saved(notes, 2 * seconds, TempoMap.constant(120))


def on_other_beats(notes: Notes, random: Random) -> Notes:
    """The same sound, saved under a tempo that jumps every two seconds."""
    seconds = notes.onset_seconds
    changes = np.arange(0, seconds[-1] + 3, 2)
    bpm = random.uniform(70, 170, len(changes))
    starts = np.append(0, (2 * bpm[:-1] / 60).cumsum())
    return _saved(notes, np.interp(seconds, changes, starts), TempoMap(starts, bpm))


def at_another_speed(notes: Notes, random: Random) -> Notes:
    return _saved(notes, 2 * notes.onset_seconds * random.uniform(0.7, 1.4), TempoMap.constant(120))


def in_coarse_ticks(notes: Notes, random: Random) -> Notes:
    return _saved(notes, notes.onset_beats, notes.tempo, ticks_per_beat=96)


def transposed(notes: Notes, random: Random) -> Notes:
    steps = random.choice([-5, -3, -2, -1, 1, 2, 4, 6])
    pitch = (notes.pitch + steps * ~notes.is_drum).clip(0, 127)
    return replace(notes, pitch=pitch.astype(np.uint8))


def in_every_way(notes: Notes, random: Random) -> Notes:
    for change in (transposed, at_another_speed, retimed, under_other_tempi, in_coarse_ticks):
        notes = change(notes, random)
    return notes


def with_notes_lost(notes: Notes, random: Random) -> Notes:
    """Changed in every way, and without one note in 200, or at least one."""
    lost = random.choice(len(notes), min(len(notes) // 200 + 1, len(notes) - 1), replace=False)
    kept: dict[str, Any] = {name: np.delete(own, lost) for name, own in notes.columns.items()}
    return in_every_way(replace(notes, **kept), random)


CHANGES: tuple[Callable[[Notes, Random], Notes], ...] = (
    *(delayed, under_other_tempi, retimed, on_other_beats, at_another_speed),
    *(in_coarse_ticks, transposed, in_every_way, with_notes_lost),
)


def _saved(notes: Notes, beats: np.ndarray, tempo: TempoMap, ticks_per_beat: int = 480) -> Notes:
    return Notes.arrange(
        np.rint(beats * ticks_per_beat) / ticks_per_beat,
        notes.duration_beats,
        notes.pitch,
        notes.velocity,
        tempo,
        instrument=notes.instrument,
        is_drum=notes.is_drum,
    )


def _found(tracks: list[Notes]) -> Iterator[str]:
    """Copies are looked for among all of the corpus."""
    random, known = np.random.default_rng(0), signatures(tracks)
    chosen = random.permutation(len(tracks))[:COPIED_TRACKS].tolist()
    for change in CHANGES:
        made = [change(tracks[number], random) for number in chosen]
        pairs = {pair[:2] for pair in near_duplicates([*tracks, *made]).tolist()}
        found = np.mean(
            [(number, copy) in pairs for copy, number in enumerate(chosen, len(tracks))]
        )
        yield (
            f"{len(made)} copies {change.__name__.replace('_', ' ')}: {found:.1%} found, "
            f"{np.mean(have_signatures(made, known)):.1%} known to a saved model"
        )


def _pairs_across_groups(tracks: Sequence[Track]) -> str:
    pairs = near_duplicates([track.notes for track in tracks]).tolist()
    across = [alike for one, other, alike in pairs if tracks[one].group != tracks[other].group]
    return (
        f"{len(tracks):,} tracks: {len(pairs):,} pairs, of which {len(across):,} join two groups; "
        f"{across.count(SAME):,} of those are copies"
    )


def _scaling(what: str, tracks: list[Notes]) -> str:
    tenths = np.array_split(np.random.default_rng(0).permutation(len(tracks)), 10)
    small = np.mean([_seconds([tracks[number] for number in tenth]) for tenth in tenths])
    large = _seconds(tracks)
    return (
        f"{len(tracks):,} tracks, {what}: {large:.2f} s of CPU time, "
        f"{large / small:.1f} times that of a tenth"
    )


def _seconds(tracks: list[Notes]) -> float:
    started = time.process_time()
    near_duplicates(tracks)
    return time.process_time() - started
