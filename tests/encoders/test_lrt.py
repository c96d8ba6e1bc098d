import numpy as np
import pytest
from support import notes_at

from datamodules.batching.batches import EncodedTracks
from datamodules.windows import cut_windows
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings

KICK, SNARE = 15 + 2, 15 + 4


def window(notes, bars, index, encoder="lrt_tbpe", **settings):
    tracks = EncodedTracks.encode(
        make_encoder(EncoderSettings(encoder=encoder, **settings)), [notes], ["track"]
    )
    batch = tracks.batch(cut_windows([notes], bars)[[index]], 1)
    return batch.values[batch.real].numpy(), batch.positions[batch.real].numpy()


NOTES = notes_at([0, 4, 7, 8], [38, 36, 38, 35], [127, 127, 64, 32])


def test_a_window_is_a_root_and_its_bars_nodes():
    values, positions = window(NOTES, 2, 1, "lrt")
    expected = np.zeros((7, 37))
    expected[range(7), [1, 5, 0, 7, 0, 0, 0]] = 1
    expected[[2, 5, 6], [KICK, SNARE, KICK]] = 1, 64 / 127, 32 / 127
    assert values == pytest.approx(expected)
    assert positions.tolist() == list(range(7))


def test_paths_count_bars_from_the_windows_start():
    assert window(NOTES, 2, 1)[1].tolist() == [
        [1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        [1, 1, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0],
        [1, 1, 1, 0, 0, 0, 0, 1, 2, 2, 0, 0, 0, 0],
        [1, 1, 2, 0, 0, 0, 0, 1, 2, 2, 0, 0, 0, 0],
        [1, 1, 2, 1, 0, 0, 0, 1, 2, 2, 2, 0, 0, 0],
        [1, 1, 2, 2, 0, 0, 0, 1, 2, 2, 2, 0, 0, 0],
        [1, 2, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0],
    ]


def test_a_thirty_second_under_an_eighth_fills_all_seven_levels():
    paths = window(notes_at([0, 0.125, 0.125, 0.125], [36, 36, 38, 42]), 1, 0)[1]
    assert [1, 1, 1, 1, 1, 1, 2, 1, 1, 2, 2, 2, 2, 2] in paths.tolist()


def test_a_flam_keeps_its_louder_hit():
    values, _ = window(notes_at([0, 0.01], 38, [127, 30]), 1, 0)
    assert values[:, SNARE].tolist() == [0, 1]


@pytest.mark.parametrize("onsets", [[3.876, 3.877, 3.878, 5], [0, 3.86], [0, 3.9]])
def test_hits_that_snap_into_a_silent_bar_stay_in_a_window(onsets):
    notes = notes_at(onsets, [36, 38, 42, 51][: len(onsets)])
    assert np.count_nonzero(window(notes, 4, 0)[0][:, 15:]) == len(onsets)


def test_a_nodes_place_is_its_phase_in_the_bar_wherever_the_window_starts():
    places = window(NOTES, 2, 1, node_places=True)[1][:, 14:]
    sines, cosines = places[5].reshape(2, 8)  # the snare, on the fourth beat
    assert sines == pytest.approx([-1, 0, 0, 0, 0, 0, 0, 0], abs=1e-6)
    assert cosines == pytest.approx([0, -1, 1, 1, 1, 1, 1, 1], abs=1e-6)
    assert places[[1, 2, 6]] == pytest.approx(np.tile([0] * 8 + [1] * 8, (3, 1)))


def test_playing_adds_presence_and_offsets_and_levels_the_velocities():
    notes = notes_at([1 / 32, 2 - 1 / 16], [36, 38], [20, 60])
    kick, snare = window(notes, 1, 0, node_playing=True)[0][2:]
    assert (kick[KICK], snare[SNARE]) == pytest.approx((0.65 / 2, 0.65 * 3 / 2))
    assert (kick[KICK + 22], kick[SNARE + 22], snare[SNARE + 22]) == (1, 0, 1)
    assert [*kick[-3:], *snare[-3:]] == pytest.approx([0, 0.25, 0, 0.5, 0, 0], abs=0.005)
