"""Files are saved at 120 bpm, whatever is played in them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EIGHTHS, LOOPS, looped, metre, notes_at, random_notes, save_midi

import groovetree
from benchmarks.drumming.beat_scores import f_measure
from encoders.beats.retiming import in_four_four, metres_of, on_found_beats
from encoders.midi import write_midi
from encoders.notes import Metre

# Long notes on the downbeats, and a phrase that comes again.
TUNE = [(0, 72), (2, 76), (2.5, 74), (3, 71), (3.5, 69), (4, 67), (5.5, 69), (6, 71), (7, 74)]


@pytest.fixture
def played(tmp_path):
    def save(hits, bpm=120, silence=0.0, drift=0.0, **options):
        """The file, and a function from beats to the seconds at which they sound."""

        def seconds(beats):
            return silence + 60 / bpm * (beats + drift * np.asarray(beats) ** 2)

        moved = [(2 * seconds(beat), pitch) for beat, pitch in hits]
        return save_midi(tmp_path / "a.mid", moved, **options), seconds

    return save


@pytest.mark.parametrize(
    ("style", "bpm", "silence", "drift"),
    [
        *(("rock", 103, 0, 0), ("rock", 120, 0.25, 0), ("rock", 120, 0.5, 0), ("rock", 90, 0, 0)),
        *(("rock", 80, 0, 0), ("funk", 97, 2.3, 0.001), ("jazz", 165, 0.7, -0.0005)),
    ],
)
def test_a_groove_gets_its_beats_and_keeps_its_sound(played, style, bpm, silence, drift):
    path, seconds = played(looped(LOOPS[style], 12), bpm, silence, drift)
    found = groovetree.find_beats(path)
    assert found.bars_are == "found"
    assert found.beats_seconds == pytest.approx(seconds(np.arange(48)), abs=0.01)
    assert found.downbeats_seconds == pytest.approx(seconds(np.arange(0, 48, 4)), abs=0.01)
    assert found.onset_seconds == pytest.approx(groovetree.read(path).onset_seconds, abs=0.002)
    assert groovetree.find_beats(found) is found


def test_a_waltz_gets_three_beats(played):
    waltz = [*EIGHTHS[:6], (0, 36), (1, 38), (2, 38)]
    path, seconds = played(looped(waltz, 16, 3), 133, 1)
    assert groovetree.find_beats(path).downbeats_seconds == pytest.approx(
        seconds(np.arange(0, 48, 3)), abs=0.01
    )


@pytest.mark.parametrize(
    ("hits", "options"),
    [
        *((looped(hits, 8), {}) for hits in LOOPS.values()),
        ([(3, 38), (3.5, 38), *((4 + b, p) for b, p in looped(LOOPS["rock"], 8))], {}),
        (looped([*EIGHTHS, (2, 36), (2, 37)], 8), {}),  # one drop
        (looped(LOOPS["rock"], 2), {"bpm": 103, "silence": 0.3}),  # too short to judge
        (looped([*EIGHTHS[:7], (0, 36), (2, 38)], 8, 3.5), {"meta": [(0, metre(7, 8))]}),
        ([(3, 67), *((4 + b, p) for b, p in looped(TUNE, 4, 8))], {"channel": 0}),
    ],
)
def test_notes_that_follow_their_bars_are_left_as_they_are(played, hits, options):
    notes = groovetree.read(played(hits, **options)[0])
    assert groovetree.find_beats(notes) is notes


@pytest.mark.parametrize(
    ("bpm", "silence"), [(120, 0.3), (120, 0.25), (97, 0), (90, 0), (133, 1.1)]
)
def test_a_tune_gets_its_offset_and_its_tempo_mended(played, bpm, silence):
    path, seconds = played(looped(TUNE, 6, 8), bpm, silence, channel=0)
    found = groovetree.find_beats(path)
    assert found.downbeats_seconds == pytest.approx(seconds(np.arange(0, 48, 4)), abs=0.005)


@pytest.mark.parametrize(("pitches", "channel"), [([60, 62, 64, 67], 0), ([36, 38, 42], 9)])
def test_free_playing_has_no_bars(played, pitches, channel):
    random = np.random.default_rng(0)
    hits = zip(random.uniform(0.1, 1.5, 200).cumsum(), random.choice(pitches, 200), strict=True)
    assert groovetree.find_beats(played(list(hits), channel=channel)[0]).bars_are == "arbitrary"


def test_a_pulse_that_makes_no_bar_of_the_stated_metre_gives_no_bars(played):
    path, _ = played([(beat, 60) for beat in range(40)], 77, channel=0, meta=[(0, metre(7, 8))])
    assert groovetree.find_beats(path).bars_are == "arbitrary"


def test_a_band_follows_its_drums(tmp_path):
    onsets, pitches = np.array(looped(LOOPS["rock"], 12)).T
    band = notes_at(np.r_[onsets, 8.25] * 1.17, np.r_[pitches, 60], instrument="all")
    write_midi(band.changed(is_drum=band.pitch < 60), tmp_path / "a.mid")
    found = groovetree.find_beats(groovetree.read(tmp_path / "a.mid", instrument="all"))
    assert found.onset_beats[~found.is_drum] == pytest.approx([8.25], abs=0.02)


@given(st.integers(0, 99), st.floats(-2, 9), st.integers(0, 3))
def test_any_beats_keep_the_sound(seed, start, first_beat):
    notes = random_notes(seed)
    beats = start + np.random.default_rng(seed).uniform(0.3, 0.7, 20).cumsum()
    found = on_found_beats(notes, beats, (Metre(),), first_beat)
    assert found.onset_seconds == pytest.approx(notes.onset_seconds, abs=0.041)
    places = found.tempo.beats(beats[beats > 0.6] + 0.001)
    assert (places + 0.5) % 4 - 0.5 == pytest.approx(
        (first_beat + np.arange(20)[beats > 0.6]) % 4, abs=0.01
    )


def test_a_slipped_downbeat_is_a_short_bar():
    places = np.array([3, 0, 1, 2, 3, 0, 1, 0, 1, 2, 3, 0])
    assert metres_of(places, 4) == (Metre(), Metre(2, 4, 8), Metre(4, 4, 10))


def test_two_four_and_twelve_eight_in_four_four():
    twelve = notes_at([0, 1, 1.5, 6], bpm=150, metre=(12, 8))
    assert in_four_four(twelve).onset_beats == pytest.approx([0, 2 / 3, 1, 4])
    assert in_four_four(twelve).onset_seconds == pytest.approx(twelve.onset_seconds)
    assert in_four_four(notes_at([1.5, 2, 4, 6], metre=(2, 4))).bar.tolist() == [0, 1, 1, 2]


def test_the_f_measure():
    assert f_measure(np.array([1.05, 2.1, 3, 3.5]), np.array([1, 2, 3])) == pytest.approx(4 / 7)
