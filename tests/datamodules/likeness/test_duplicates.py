"""Copies are found in any form, once per corpus, and different music is left alone."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from support import notes_at, tune_of

from benchmarks import copies
from datamodules import corpus as corpus_module
from datamodules.corpus import Collection, Track
from datamodules.inspection.findings import inspect_corpus
from datamodules.inspection.wording import warnings
from datamodules.likeness.duplicates import SAME, near_duplicates
from datamodules.likeness.signatures import have_signatures, signatures
from datamodules.splitting import splits as splitting
from datamodules.splitting.splits import split_collection
from encoders.notes import Notes, TempoMap


def tune(seed):
    random = np.random.default_rng(seed)
    return tune_of(random.integers(55, 75, 40), random.choice([0.25, 0.5, 1], 40))


def loop(kicks, bars=2):
    """Kicks on the given sixteenths, under one backbeat and hi-hat."""
    bar = np.r_[np.array(kicks) / 4, 1, 3, np.arange(8) / 2]
    pitches = [36] * len(kicks) + [38] * 2 + [42] * 8
    return notes_at((bar + 4 * np.arange(bars)[:, None]).ravel(), pitches * bars)


def played(notes, seed):
    random = np.random.default_rng(seed)
    onsets = notes.onset_beats + random.uniform(0, 0.05, len(notes))
    velocities = random.integers(40, 120, len(notes))
    return notes_at(onsets, notes.pitch, velocities, instrument=notes.instrument)


def piano(seed):
    """Spread chords, whose notes change order in coarse ticks."""
    random = np.random.default_rng(seed)
    onsets = random.uniform(0.2, 1, 60).cumsum().repeat(3)
    return played(notes_at(onsets, random.integers(50, 70, 180), instrument="pitched"), seed)


def fill(seed):
    return played(
        notes_at(np.arange(12) / 3, np.random.default_rng(seed).choice([38, 45], 12)), seed
    )


def band(seed):
    melody, drums = tune(seed), loop([0, 10], 6)
    both = {name: np.append(own, drums.columns[name]) for name, own in melody.columns.items()}
    return Notes.arrange(
        **both, tempo=TempoMap(np.array([0, 9.0]), np.array([80, 140.0])), instrument="all"
    )


KINDS = {
    "tune": tune,
    "piano": piano,
    "fill": fill,
    "band": band,
    "loop": lambda seed: loop([0, 3 + seed], 1),
}


def pairs_of(tracks):
    return {(one, other): alike for one, other, alike in near_duplicates(tracks).tolist()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("change", [c for c in copies.CHANGES if c != copies.with_notes_lost])
def test_copies_are_found_and_known_and_nothing_else_is(kind, change):
    random, tracks = np.random.default_rng(0), [KINDS[kind](seed) for seed in range(6)]
    made = [change(notes, random) for notes in tracks]
    same = {pair for pair, alike in pairs_of(tracks + made).items() if alike == SAME}
    assert same == {(number, number + 6) for number in range(6)}
    assert have_signatures(made, signatures(tracks[:3])) == [True] * 3 + [False] * 3


def test_a_copy_of_a_performance_may_lose_notes():
    copy = copies.with_notes_lost(piano(0), np.random.default_rng(0))
    assert list(pairs_of([piano(0), piano(1), copy])) == [(0, 2)]
    assert have_signatures([copy], signatures([piano(0)])) == [True]


def test_a_retimed_excerpt_is_a_near_duplicate_and_no_copy():
    whole = tune(0)
    excerpt = tune_of(whole.pitch[10:35], whole.duration_beats[10:35])
    [(pair, alike)] = pairs_of(
        [whole, copies.in_every_way(excerpt, np.random.default_rng(0))]
    ).items()
    assert pair == (0, 1)
    assert alike < SAME


def test_loops_with_the_same_drums_in_other_places_are_different():
    assert pairs_of([loop(kicks) for kicks in combinations(range(16), 3)]) == {}


def test_lone_chords_are_copies_only_in_their_own_key():
    chords = ([60, 64, 67], [60, 63, 67], [62, 66, 69], [60, 64, 67])
    assert pairs_of([notes_at([0, 0, 0], c, instrument="pitched") for c in chords]) == {
        (0, 3): SAME
    }


def test_takes_are_found_among_more_tracks_than_are_compared_at_once():
    others = [played(loop(kicks), 0) for kicks in combinations(range(16), 3)]
    takes = [played(notes_at(np.arange(32) / 2, [51, 45] * 16), seed) for seed in (1, 2)]
    assert (0, 561) in pairs_of([takes[0], *others, takes[1]])


def collection_of(tracks, splits=None):
    splits = splits or [""] * len(tracks)
    labelled = (Track(str(n), "xy"[n % 2], splits[n], notes) for n, notes in enumerate(tracks))
    return Collection("tunes", tuple(labelled))


def test_150_copies_stay_together_and_each_counts_as_a_leak():
    random = np.random.default_rng(0)
    tracks = [copies.in_every_way(tune(0), random) for _ in range(150)]
    tracks += [tune(seed) for seed in range(1, 41)]
    corpus = split_collection(collection_of(tracks))
    assert len({(track.split, str(track.folds)) for track in corpus.tracks[:150]}) == 1
    given = split_collection(
        collection_of(tracks, ["test"] * 149 + ["train"] * 37 + ["validation"] * 4)
    )
    assert any(line.startswith("Leak: 149 of") for line in warnings(inspect_corpus(given)))


def test_150_edited_copies_all_have_partners():
    whole = tune(0)
    endings = [[50 + n // 15, 60 + n % 15] for n in range(150)]
    edited = [tune_of([*whole.pitch[:-2], *ending], whole.duration_beats) for ending in endings]
    assert {number for pair in pairs_of(edited) for number in pair} == set(range(150))


def test_a_corpus_is_searched_once_and_again_when_its_tracks_change(monkeypatch):
    searches = []
    for module in (splitting, corpus_module):
        monkeypatch.setattr(
            module, "near_duplicates", lambda notes: searches.append(1) or near_duplicates(notes)
        )
    tracks = collection_of([tune(seed) for seed in (*range(12), 10)]).tracks
    corpus = split_collection(Collection("tunes", (replace(tracks[0], label="rare"), *tracks[1:])))
    assert [pair.tracks for pair in inspect_corpus(corpus).near_duplicates] == [["10", "12"]]
    assert len(searches) == 1
    assert len(replace(corpus, tracks=corpus.tracks[:-1]).pairs) == 0
