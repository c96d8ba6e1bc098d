from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import notes_at, random_notes, tune_of

import groovetree
from encoders.notes import TempoMap
from encoders.profiles import patterns
from encoders.profiles.hearing import Hearing
from encoders.profiles.profile import PROFILES
from encoders.profiles.rows import Row, runs, runs_up_to, scrambled
from encoders.profiles.statistics import statistics


def test_runs_are_counted():
    assert sorted(Counter(runs(np.array([1, 2, 1, 2, 1, 3]), 2).tolist()).values()) == [1, 2, 2]
    assert len(runs(np.array([1, 2]), 4)) == 0
    row = Row.of_codes([np.array([5, 5, 9]), np.array([], int), np.array([5])])
    assert (sorted(row.values), sorted(row.columns >> 14), row.kinds) == ([1, 1, 2], [0, 0, 2], 3)


def test_the_hash_is_that_of_saved_models():
    def signed(number):
        return (number + 2**63) % 2**64 - 2**63

    mixed = signed((7 + 0x9E3779B9) * 0x2545F4914F6CDD1D)
    mixed = signed((mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D)
    assert scrambled(np.array([7])).tolist() == [mixed ^ mixed >> 32]


@pytest.mark.parametrize("family", [patterns.harmony, patterns.bass, patterns.metre])
def test_these_families_do_not_depend_on_the_key(family):
    pitches = np.array([60, 64, 67, 65, 62, 60, 67, 72, 71, 67, 64, 60] * 2)
    one, other = (list(family(Hearing(tune_of(pitches + shift)))) for shift in (0, 3))
    assert any(map(len, one))
    assert [own.tolist() for own in one] == [own.tolist() for own in other]


def test_any_track_has_the_same_kinds():
    tracks = [notes_at([0]), tune_of([60]), random_notes(0, instrument="all")]
    [kinds] = {PROFILES["patterns"](notes, "").kinds for notes in tracks}
    assert PROFILES["patterns"](tracks[0], "pedal").kinds == kinds - 1


def test_bars_are_compared():
    found = statistics(tune_of([60, 62, 64, 65, 60, 62, 67, 69] * 2))
    assert found["repetition: same notes 2 bars later"] == 1
    assert found["repetition: same notes 1 bars later"] == pytest.approx(2 / 6)
    assert found["repetition: same rhythm 1 bars later"] == 1


def test_an_excerpt_keeps_its_tempi_and_its_place_in_the_bar():
    notes = replace(tune_of(range(60, 76)), tempo=TempoMap(np.array([0.0, 6]), np.array([120, 60])))
    part = notes.excerpt(5, 9)
    assert (part.onset_beats.tolist(), part.bar.tolist()) == ([1, 2, 3, 4], [0, 0, 0, 1])
    assert part.onset_seconds.tolist() == [0.5, 1, 2, 3]
    early = notes_at([0, 7.9, 9]).excerpt(1, 3)
    assert (early.onset_beats.round(1).tolist(), early.bar.tolist()) == ([3.9, 5], [1, 1])


def test_windows_of_notes_need_no_bars():
    played = random_notes(0, hits=50, instrument="pitched")
    twice = {name: 2 * getattr(played, name) for name in ("onset_beats", "duration_beats")}
    resaved = notes_at(
        twice["onset_beats"],
        played.pitch,
        played.velocity,
        2 * played.tempo.bpm[0],
        twice["duration_beats"],
        (7, 8),
        "pitched",
    )
    one, other = (
        [values for values, _ in groovetree.encode(own, "note_fields", window="notes", notes=20)]
        for own in (played, resaved)
    )
    assert [len(values) for values in one] == [20] * 4
    assert np.array_equal(one, other)


@pytest.mark.parametrize("count", [0, 1, 3, 20])
def test_runs_that_build_on_each_other_are_the_same_runs(count):
    values = np.random.default_rng(0).integers(-5, 5, count)
    expected = [runs(values, length).tolist() for length in range(1, 6)]
    assert [codes.tolist() for codes in runs_up_to(values, 5)] == expected
