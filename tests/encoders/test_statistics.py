import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import notes_at, random_notes, tune_of

from encoders.notes import TempoMap
from encoders.profiles.beats import follows_its_beats
from encoders.profiles.statistics import statistics

# At 120 bpm: C, F, G and C, two seconds each, with a melody note on every second beat.
CHORDS = [(48, 52, 55), (53, 57, 60), (43, 47, 50), (48, 52, 55)]
MELODY = [72, 76, 77, 72, 74, 79, 76, 72]
SONG = notes_at(
    [*np.repeat([0, 4, 8, 12], 3), *range(0, 16, 2)],
    [*np.ravel(CHORDS), *MELODY],
    [60] * 12 + [100] * 8,
    duration=[4] * 12 + [1] * 8,
    instrument="pitched",
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("melody: melody pitch, mean", 74.75),
        ("melody: melody step, down P4", 1 / 7),
        ("melody: melody degree, 1", 3 / 8),
        ("bass: bass pitch, mean", 48),
        ("bass: bass step, up P4", 2 / 3),
        ("harmony: chord in 2 s, major", 1),
        ("harmony: root in 2 s, 5", 1 / 4),
        ("rhythm: gap in log2 s, median", 0),
        ("metre: melody value, half", 1),
        ("metre: place in the bar, 8/16", 4 / 20),
        ("dynamics: top louder than bottom, mean", 40),
        ("articulation: melody legato in log2, mean", -1),
        ("texture: chords of, 4 notes", 1 / 2),
        ("texture: voices, mean", 4),
        ("pedal: notes under the pedal", 0),
        ("instruments: notes of, piano", 1),
        ("drums: share of drums", 0),
    ],
)
def test_values_worked_out_by_hand(name, expected):
    assert statistics(SONG)[name] == pytest.approx(expected)


def test_a_tune_that_is_played_twice_repeats_its_runs():
    found = statistics(tune_of([60, 62, 64, 65, 67, 69] * 2))
    assert found["repetition: runs of 4 melody notes heard before"] == pytest.approx(3 / 9)


def test_drums_are_placed_in_their_bar_and_have_no_harmony():
    found = statistics(notes_at([0, 1, 2, 3], [36, 38, 36, 38]))
    assert found["drums: snare in the bar, 4/16"] == pytest.approx(100 / 127)
    assert (found["drums: snare in the bar, 0/16"], found["drums: hits on, kick"]) == (0, 0.5)
    assert np.isnan(found["harmony: major over minor"])


def test_another_key_changes_only_what_is_about_register():
    before, after = statistics(SONG), statistics(replace(SONG, pitch=SONG.pitch + 3))
    tonal = [name for name in before if name.startswith("harmony") or "degree" in name]
    assert [after[name] for name in tonal] == pytest.approx([before[n] for n in tonal], nan_ok=True)


def test_free_playing_has_statistics_in_seconds_and_none_in_beats():
    played = tune_of([60, 64, 67, 72] * 50, beats=0.5)
    free = replace(played, onset_beats=played.onset_beats * 0.913, tempo=TempoMap.constant(109.56))
    loose = np.random.default_rng(0).normal(0.03, 0.03, len(played))
    assert follows_its_beats(replace(played, onset_beats=played.onset_beats + loose))
    assert not follows_its_beats(free)
    before, after = statistics(played), statistics(free)
    assert after["rhythm: gap in log2 s, mean"] == pytest.approx(
        before["rhythm: gap in log2 s, mean"]
    )
    assert all(np.isnan(value) for name, value in after.items() if name.startswith("metre"))


@given(st.integers(0, 999), st.integers(1, 12), st.sampled_from(["drums", "pitched", "all"]))
def test_any_track_has_the_same_names_and_no_infinite_value(seed, count, instrument):
    with warnings.catch_warnings(action="error"):
        found = statistics(random_notes(seed, 1 + seed % 3, count, instrument=instrument))
    assert list(found) == list(statistics(SONG))
    assert not np.isinf(list(found.values())).any()
