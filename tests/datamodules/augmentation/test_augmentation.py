from dataclasses import replace

import numpy as np
import pytest
from support import notes_at, tune_of

from datamodules.augmentation import changes as augmentation
from datamodules.augmentation.excerpts import ExcerptSource
from datamodules.augmentation.programmed_loops import generated_loops, play_pattern
from datamodules.settings import DataSettings
from datamodules.window_datamodule import WindowDataModule
from datamodules.windows import cut_windows


@pytest.fixture
def random():
    return np.random.default_rng(0)


def excerpts(tracks, copies=1, bars=2):
    windows = cut_windows(tracks, bars)
    return ExcerptSource(tracks, windows).cut(np.tile(np.arange(len(windows)), copies))


def test_excerpts_keep_their_metre_and_tempo_when_laid_end_to_end():
    tracks = [notes_at([0, 4], bpm=60, metre=(3, 4)), notes_at([7.95, 9], bpm=120)]
    notes, windows = excerpts(tracks).to_track()
    assert notes.bar_lines_beats.tolist() == [0, 3, 6, 9, 13, 17, 21]
    spare = [2.5, 12.5, 20.5]
    assert notes.onset_beats == pytest.approx(sorted([3, 7, 12.95, 14, *spare]))
    assert windows[["first_bar", "end_bar", "start_seconds"]].tolist() == [(1, 3, 3), (4, 5, 11)]


def test_transposing_moves_a_whole_window_and_never_drums(random):
    def pitches(notes):
        cut, flags = excerpts([notes], 200), np.zeros(200, bool)
        settings = DataSettings(transpose=2)
        return augmentation.augment(cut, flags, flags, settings, random).pitch.reshape(200, 2)

    assert np.unique(pitches(tune_of([60, 67])), axis=0).tolist() == [
        [n, n + 7] for n in range(58, 63)
    ]
    assert np.unique(pitches(notes_at([0, 1], [36, 38]))).tolist() == [36, 38]


def test_parts_are_swapped_only_within_a_class(random):
    tracks = [notes_at([start, start], [36, 42]) for start in (0, 1, 2)]
    labels = np.tile([0, 0, 1], 50)
    swapped = augmentation.swap_parts(excerpts(tracks, 50), labels, 1, random)
    onsets = [set(swapped.onset_beats[swapped.window == window]) for window in range(150)]
    assert {0, 1} in onsets
    assert all(
        found <= ({2} if label else {0, 1}) for found, label in zip(onsets, labels, strict=True)
    )


def test_programming_finds_the_grid_that_was_played(random):
    tracks = [notes_at([0.02, 0.64, 1.7]), notes_at([0.02, 0.74, 1.52])]
    programmed = augmentation.program(excerpts(tracks), np.ones(2, bool), random)
    assert programmed.onset_beats == pytest.approx([0, 2 / 3, 5 / 3, 0, 0.75, 1.5])


def test_double_and_half_time_keep_the_sound(random):
    tracks = [notes_at([0, 1, 6], bpm=bpm) for bpm in (100, 130, 200)]
    written = augmentation.renotate(excerpts(tracks), 1, random)
    assert (written.bpm.tolist(), written.beats.tolist()) == ([200, 130, 100], [8, 8, 4])
    assert written.onset_beats.tolist() == [0, 2, 0, 1, 6, 0, 0.5, 3]


def test_no_window_is_left_silent(random):
    varied = augmentation.vary_kit(excerpts([notes_at([7], 36)], 50), 1, random)
    assert set(augmentation.vary_bars(varied, 1, random).window) == set(range(50))


def test_a_pattern_is_repeated_bar_by_bar(random):
    hits = play_pattern("X.O|.o", 42, 3, random)
    assert np.array(hits) == pytest.approx(
        np.array([(0, 42, 110), (8 / 3, 46, 90), (6, 42, 45), (8, 42, 110), (8 + 8 / 3, 46, 90)])
    )


def test_generated_loops_are_on_a_grid_and_mostly_distinct():
    loops, labels = generated_loops(("funk", "jazz", "latin", "rock"), 4)
    twelfths = np.concatenate([loop.onset_beats for loop in loops]) * 12
    assert twelfths == pytest.approx(twelfths.round())
    assert np.bincount(labels).tolist() == [500] * 4
    assert len({loop.digest for loop in loops}) > 1700


def test_augmented_training_is_repeatable_and_sees_no_held_out_note(demo):
    settings = DataSettings(encoder="beat_grid", swap_parts=1, vary_playing=1, generated_loops=0.2)

    def first_batch(corpus):
        return next(
            WindowDataModule(corpus, settings, splits=corpus.splits(("take", 0))).train_dataloader()
        ).values

    tracks = list(demo.tracks)
    for index in {*range(len(tracks))} - {*demo.splits(("take", 0))["train"]}:
        tracks[index] = replace(tracks[index], notes=notes_at([0, 1]))
    assert first_batch(demo).equal(first_batch(replace(demo, tracks=tuple(tracks))))


def test_long_hops_start_after_a_pick_up():
    tune = notes_at([3, *range(4, 20)])
    assert cut_windows([tune], 2, hop=2)["first_bar"].tolist() == [1, 3]
    assert cut_windows([tune], 2)["first_bar"].tolist() == [0, 1, 2, 3]
