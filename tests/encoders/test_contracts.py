"""What must hold for every encoder in the registry, with every network."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support import classes, notes_at, random_notes

from datamodules.augmentation.changes import augment
from datamodules.augmentation.excerpts import ExcerptSource
from datamodules.batching.batches import EncodedTracks
from datamodules.window_datamodule import WindowDataModule
from datamodules.windows import cut_windows
from encoders.notes import TempoMap
from encoders.registry import ENCODERS, make_encoder
from lightning_modules.inference import predict_windows
from lightning_modules.models.network_model import NetworkModel
from lightning_modules.networks.network import BODIES, Network
from lightning_modules.saved_model import Description, SavedModel
from lightning_modules.settings import RunSettings

INSTRUMENTS = ["drums", "pitched", "all"]
METRES = [(4, 4), (3, 4), (7, 8), (12, 8)]
TRACKS = {
    instrument: [
        random_notes(seed, 1 + seed, 6 + 12 * seed, metre=metre, instrument=instrument)
        for seed, metre in enumerate(METRES)
    ]
    for instrument in INSTRUMENTS
}

pytestmark = pytest.mark.parametrize("encoder", ENCODERS)


@pytest.fixture(params=INSTRUMENTS)
def instrument(request):
    return request.param


def encoded(encoder, tracks):
    settings = RunSettings(encoder=encoder, instrument=tracks[0].instrument)
    return EncodedTracks.encode(make_encoder(settings), tracks, ["a"] * len(tracks))


def steps(encoder, tracks, window, bars=2):
    return encoded(encoder, tracks).arrays(cut_windows(tracks, bars)[[window]])[0]


def test_it_is_scored_on_the_same_windows_as_the_others(encoder, demo):
    data = WindowDataModule(demo, RunSettings(encoder=encoder))
    expected = cut_windows([track.notes for track in demo.tracks], 4)
    expected = expected[np.isin(expected["track"], demo.split("test"))]
    assert data.windows["test"].tolist() == expected.tolist()
    order = torch.cat([batch.order for batch in data.test_dataloader()])
    assert sorted(order.tolist()) == list(range(len(expected)))


def test_its_output_matches_its_spec(encoder, instrument):
    spec = make_encoder(RunSettings(encoder=encoder, instrument=instrument)).spec
    values, positions = steps(encoder, TRACKS[instrument], -1)
    if spec.vocabulary:
        assert 0 <= values.min() <= values.max() < spec.vocabulary
    else:
        assert (values.shape[1], values.dtype) == (spec.width, np.float32)
    assert positions.shape == (len(values), spec.path_width)[: 1 + (spec.position == "path")]


def test_every_pitch_leaves_a_trace_even_if_it_is_soft_and_has_no_length(encoder, instrument):
    frame = steps(encoder, [notes_at([0, 7], 36, instrument=instrument)], 0)[0]
    for pitch in range(128):
        notes = notes_at(
            [0, 2, 7], [36, pitch, 36], [100, 1, 100], duration=[0.1, 0, 0.1], instrument=instrument
        )
        assert not np.array_equal(steps(encoder, [notes], 0)[0], frame), pitch


def test_no_hit_is_lost_at_a_bar_line_or_at_either_end(encoder, instrument):
    onsets = np.array([3.88, 4.5, 7.86, 7.9, 8, 11.86, 11.99, 30, 31.87])
    notes = notes_at(onsets, [22, 26, 36, 38, 42, 44, 48, 51, 59], instrument=instrument)

    def seen(notes):
        count = len(cut_windows([notes], 2))
        return np.concatenate([steps(encoder, [notes], window)[0] for window in range(count)])

    for hit in range(len(onsets)):
        other_drum = np.where(np.arange(len(onsets)) == hit, 49, notes.pitch).astype(np.uint8)
        assert not np.array_equal(seen(replace(notes, pitch=other_drum)), seen(notes)), onsets[hit]


def test_a_window_does_not_depend_on_its_place_in_the_track_or_corpus(encoder):
    loop = notes_at([4 * bar + beat for bar in range(6) for beat in (0, 1, 2.5, 3)])
    for there, here in zip(
        steps(encoder, [*TRACKS["drums"], loop], -2), steps(encoder, [loop], 1), strict=True
    ):
        assert there == pytest.approx(here, abs=1e-5)


def test_an_excerpt_that_is_not_changed_is_encoded_like_its_window(encoder, instrument):
    bar = [0, 1, 3.5]  # as before any excerpt, the last note is an eighth before the bar line
    loop = notes_at([4 * n + beat for n in range(4) for beat in bar], instrument=instrument)
    windows = cut_windows([loop], 2)
    track, cut = ExcerptSource([loop], windows).cut(np.array([2, 0, 1])).to_track()
    for excerpt, window in zip(
        encoded(encoder, [track]).arrays(cut)[1], steps(encoder, [loop], 1), strict=True
    ):
        assert excerpt == pytest.approx(window, abs=1e-5)


def test_it_takes_augmented_batches_in_any_metre(encoder, instrument):
    tracks, windows = TRACKS[instrument], cut_windows(TRACKS[instrument], 2)
    changes = dict.fromkeys(
        ["vary_playing", "vary_kit", "vary_bars", "swap_parts", "programmed", "double_time"], 0.5
    )
    settings, random = RunSettings(transpose=12, **changes), np.random.default_rng(0)
    for _ in range(5):
        chosen = random.integers(len(windows), size=16)
        excerpts = ExcerptSource(tracks, windows).cut(chosen)
        notes, cut = augment(excerpts, chosen % 2, chosen < 0, settings, random).to_track()
        batch = encoded(encoder, [notes]).batch(cut, 4)
        assert batch.lengths.min() > 0
        assert batch.values.float().isfinite().all()


@pytest.mark.parametrize("network", BODIES)
@pytest.mark.parametrize(
    ("instrument", "pooling", "head"),
    [("drums", "last", "paper"), ("drums", "mean", "stable"), ("pitched", "mean_max", "dense")],
)
def test_a_prediction_depends_neither_on_its_batch_nor_on_saving(
    encoder, network, instrument, pooling, head, tmp_path
):
    choices = {"instrument": instrument, "pooling": pooling, "head": head}
    settings = RunSettings(encoder=encoder, network=network, width=8, layers=2, bars=2, **choices)
    tracks, windows = encoded(encoder, TRACKS[instrument]), cut_windows(TRACKS[instrument], 2)
    torch.manual_seed(0)
    model = Network(tracks.encoder.spec, settings, classes(3))
    if head == "paper":  # gives batch norm statistics to keep
        model.members[0].norm.momentum = 0.99
        model(tracks.batch(windows, 8))
    model.temperature.fill_(0.5)
    together = predict_windows(model, tracks, windows)
    alone = np.concatenate([predict_windows(model, tracks, w[None]) for w in windows])
    assert together == pytest.approx(alone, abs=1e-5)
    assert together.std(0).max() > 1e-4

    description = Description(settings=settings, classes=("a", "b", "c"), trained_on="noise")
    SavedModel(NetworkModel(model, tracks.encoder), description).save(
        tmp_path / "model.safetensors"
    )
    _, again = SavedModel.load(tmp_path / "model.safetensors").predict_windows(TRACKS[instrument])
    assert again == pytest.approx(together, abs=1e-5)


def test_in_a_whole_arrangement_a_kick_is_not_a_low_c(encoder):
    both = notes_at([0, 1, 2, 3], 36, instrument="all")
    swapped = replace(both, is_drum=~both.is_drum)
    assert not np.array_equal(steps(encoder, [both], 0)[0], steps(encoder, [swapped], 0)[0])


def test_an_augmented_window_does_not_see_its_neighbours_in_the_batch(encoder, instrument):
    # At these tempi each bar starts on a whole step of `performance`, so that it rounds alike.
    tempi = map(TempoMap.constant, (120, 60, 75, 150))
    tracks = [replace(own, tempo=t) for own, t in zip(TRACKS[instrument], tempi, strict=True)]
    source = ExcerptSource(tracks, cut_windows(tracks, 2))

    def middle(*chosen):
        notes, windows = source.cut(np.array(chosen)).to_track()
        return encoded(encoder, [notes]).arrays(windows)[1]

    for one, other in zip(middle(0, 3, 1), middle(4, 3, 5), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)
