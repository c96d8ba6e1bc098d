from itertools import combinations, islice

import numpy as np
import pytest
from support import notes_at

from datamodules.batching.sampling import draw_batches, loss_weights, window_probabilities
from datamodules.settings import DataSettings
from datamodules.window_datamodule import WindowDataModule
from datamodules.windows import cut_windows


def spans(notes, bars):
    return cut_windows([notes], bars)[["first_bar", "end_bar"]].tolist()


def test_windows_slide_by_one_bar_from_the_first_note():
    assert spans(notes_at([8, 12, 16, 20]), 2) == [(2, 4), (3, 5), (4, 6)]


def test_a_short_track_gets_one_short_window():
    assert spans(notes_at([0, 4]), 4) == [(0, 2)]


def test_silent_windows_are_left_out():
    assert spans(notes_at([0, 20]), 2) == [(0, 2), (4, 6)]


def test_a_window_knows_its_tempo_and_start():
    [_, second] = cut_windows([notes_at([0, 4], bpm=80)], 1)
    assert (second["bpm"], second["start_seconds"]) == (80, 3)


@pytest.mark.parametrize("bars", [2, 4, 8])
def test_no_track_is_in_two_splits(demo, bars):
    windows = WindowDataModule(demo, DataSettings(bars=bars)).windows
    tracks = {split: set(part["track"]) for split, part in windows.items()}
    assert all(not a & b for a, b in combinations(tracks.values(), 2))
    assert sum(map(len, tracks.values())) == len(demo.tracks)
    assert all(demo.tracks[index].split == split for split in tracks for index in tracks[split])


@pytest.mark.parametrize("unit", ["windows", "tracks"])
def test_fractions_are_nested_and_keep_every_class(demo, unit):
    def kept(fraction):
        settings = DataSettings(data_fraction=fraction, fraction_of=unit)
        return WindowDataModule(demo, settings, seed=3).windows

    whole, half, tiny = kept(1), kept(0.5), kept(0.001)
    assert set(tiny["train"].tolist()) < set(half["train"].tolist()) < set(whole["train"].tolist())
    assert set(demo.labels[tiny["train"]["track"]]) == {0, 1, 2, 3}
    assert half["test"].tolist() == whole["test"].tolist()
    if unit == "tracks":
        assert len(set(half["train"]["track"])) == 20
        assert np.isin(whole["train"]["track"], half["train"]["track"]).sum() == len(half["train"])
    else:
        assert len(half["train"]) == pytest.approx(len(whole["train"]) / 2, abs=2)


TRACKS = np.array([0] * 9 + [1] + [2] * 4 + [3])
LABELS = np.array([0] * 10 + [1] * 4 + [2])


def test_tracks_are_drawn_by_the_square_root_of_their_length():
    drawn = np.bincount(TRACKS, window_probabilities(TRACKS, LABELS, 0.5, 0))
    assert drawn == pytest.approx(np.array([3, 1, 2, 1]) / 7)


def test_the_loss_corrects_only_what_sampling_has_not():
    def weights(class_balance):
        return loss_weights(LABELS, window_probabilities(TRACKS, LABELS, 0, class_balance), 3)

    assert weights(0) == pytest.approx([0.4, 1, 4])
    assert weights(0.5) == pytest.approx(np.sqrt([0.4, 1, 4]))
    assert weights(1) == pytest.approx([1, 1, 1])


def test_batches_deliver_the_probabilities():
    def drawn(probabilities, batches):
        stream = draw_batches(np.array(probabilities), 2, np.random.default_rng(0))
        return np.bincount(np.concatenate(list(islice(stream, batches))), minlength=4)

    assert drawn([0.25] * 4, 2).tolist() == [1, 1, 1, 1]
    assert drawn([0.5, 0.3, 0.2, 0], 1000) == pytest.approx([1000, 600, 400, 0], abs=30)


def test_with_every_bar_no_hop_leaves_one_out():
    def starts(hop, every_bar):
        return cut_windows([notes_at(range(44))], 4, hop, every_bar)["first_bar"].tolist()

    assert (starts(4, False), starts(8, False)) == ([0, 4], [0])
    assert starts(4, True) == starts(8, True) == [0, 4, 7]
