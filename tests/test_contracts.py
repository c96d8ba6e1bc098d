"""What must hold for every encoder in the registry, with every network."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support import notes_at, random_notes

from datamodules.batches import EncodedTracks
from datamodules.window_datamodule import WindowDataModule
from datamodules.windows import cut_windows
from encoders.registry import ENCODERS, make_encoder
from lightning_modules.inference import predict_windows
from lightning_modules.network import BODIES, Network
from lightning_modules.saved_model import SavedModel
from lightning_modules.settings import RunSettings

TRACKS = [random_notes(seed, bars=1 + 2 * seed, hits=6 + 25 * seed) for seed in range(4)]

pytestmark = pytest.mark.parametrize("encoder", ENCODERS)


def encoded(encoder, tracks):
    return EncodedTracks(make_encoder(RunSettings(encoder=encoder)), tracks, ["a"] * len(tracks))


def steps(encoder, tracks, window, bars=2):
    batch = encoded(encoder, tracks).batch(cut_windows(tracks, bars)[[window]], 1)
    return batch.values[batch.real].numpy(), batch.positions[batch.real].numpy()


def test_it_is_scored_on_the_same_windows_as_the_others(encoder, demo):
    data = WindowDataModule(demo, RunSettings(encoder=encoder))
    expected = cut_windows([track.notes for track in demo.tracks], 4)
    expected = expected[np.isin(expected["track"], demo.split("test"))]
    assert data.windows["test"].tolist() == expected.tolist()
    order = torch.cat([batch.order for batch in data.test_dataloader()])
    assert sorted(order.tolist()) == list(range(len(expected)))


def test_its_output_matches_its_spec(encoder):
    spec = make_encoder(RunSettings(encoder=encoder)).spec
    values, positions = steps(encoder, TRACKS, -1)
    if spec.vocabulary:
        assert 0 <= values.min() <= values.max() < spec.vocabulary
    else:
        assert (values.shape[1], values.dtype) == (spec.width, np.float32)
    assert positions.shape == (len(values), spec.path_width)[: 1 + (spec.position == "path")]


def test_every_pitch_leaves_a_trace_even_if_it_is_soft_and_has_no_length(encoder):
    frame = steps(encoder, [notes_at([0, 7], 36)], 0)[0]
    for pitch in range(128):
        notes = notes_at([0, 2, 7], [36, pitch, 36], [100, 1, 100], duration=[0.1, 0, 0.1])
        assert not np.array_equal(steps(encoder, [notes], 0)[0], frame), pitch


def test_no_hit_is_lost_at_a_bar_line_or_at_either_end(encoder):
    onsets = np.array([3.88, 4.5, 7.86, 7.9, 8, 11.86, 11.99, 30, 31.87])
    notes = notes_at(onsets, [22, 26, 36, 38, 42, 44, 48, 51, 59])

    def seen(notes):
        count = len(cut_windows([notes], 2))
        return np.concatenate([steps(encoder, [notes], window)[0] for window in range(count)])

    for hit in range(len(onsets)):
        other_drum = np.where(np.arange(len(onsets)) == hit, 49, notes.pitch).astype(np.uint8)
        assert not np.array_equal(seen(replace(notes, pitch=other_drum)), seen(notes)), onsets[hit]


def test_a_window_does_not_depend_on_its_place_in_the_track_or_corpus(encoder):
    loop = notes_at([4 * bar + beat for bar in range(6) for beat in (0, 1, 2.5, 3)])
    for there, here in zip(
        steps(encoder, [*TRACKS, loop], -2), steps(encoder, [loop], 1), strict=True
    ):
        assert there == pytest.approx(here, abs=1e-5)


@pytest.mark.parametrize("network", BODIES)
@pytest.mark.parametrize(("pooling", "head"), [("last", "paper"), ("mean", "stable")])
def test_a_prediction_depends_neither_on_its_batch_nor_on_saving(
    encoder, network, pooling, head, tmp_path
):
    settings = RunSettings(
        encoder=encoder, network=network, pooling=pooling, head=head, width=8, layers=2, bars=2
    )
    tracks, windows = encoded(encoder, TRACKS), cut_windows(TRACKS, 2)
    torch.manual_seed(0)
    model = Network(tracks.encoder.spec, settings, 3)
    for _ in range(40 * (head == "paper")):  # gives batch norm statistics to keep
        model(tracks.batch(windows[::4], 8))
    together = predict_windows(model, tracks, windows)
    alone = np.concatenate([predict_windows(model, tracks, w[None]) for w in windows])
    assert together == pytest.approx(alone, abs=1e-5)
    assert together.std(0).min() > 1e-4

    SavedModel(model, settings, ("a", "b", "c"), "noise").save(tmp_path / "model.safetensors")
    loaded = SavedModel.load(tmp_path / "model.safetensors")
    again = np.concatenate([loaded.predict_windows(notes) for notes in TRACKS])
    assert again == pytest.approx(together, abs=1e-5)
