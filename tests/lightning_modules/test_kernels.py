"""The compiled layers against torch's, which the same network uses when it is not training."""

import numpy as np
import pytest
import torch
from support import random_notes

from datamodules.batching.batches import EncodedTracks
from datamodules.windows import cut_windows
from encoders.registry import make_encoder
from lightning_modules.kernels import attention, dilation
from lightning_modules.kernels.arithmetic import exp, tanh
from lightning_modules.networks.network import BODIES
from lightning_modules.settings import RunSettings

TRACKS = [random_notes(seed, 2 + seed, hits) for seed, hits in enumerate([1, 9, 40, 300])]


@pytest.mark.parametrize("network", BODIES)
@pytest.mark.parametrize(
    ("encoder", "pooling", "layers"),
    [
        ("lrt_tbpe", "last", 2),
        ("remi", "mean_max", 2),
        ("remi", "last", 1),
        ("note_tuple", "ends", 3),
    ],
)
def test_outputs_and_gradients_are_torchs(network, encoder, pooling, layers, monkeypatch):
    monkeypatch.setattr(attention, "MOST_KEPT_WEIGHTS", 0 if pooling == "mean_max" else 10**7)
    settings = RunSettings(
        encoder=encoder, network=network, pooling=pooling, layers=layers, width=10, dropout=0
    )
    tracks = EncodedTracks.encode(make_encoder(settings), TRACKS, "abcd")
    batch = tracks.batch(cut_windows(TRACKS, 4), 2)
    torch.manual_seed(0)
    body = BODIES[network](tracks.encoder.spec, settings)
    direction = torch.randn(len(batch), body.output_width)

    def computed(training):
        output = body.train(training)(batch)
        slopes = torch.autograd.grad(
            (output * direction).sum(), list(body.parameters()), materialize_grads=True
        )
        return output, *slopes

    for ours, theirs in zip(computed(True), computed(False), strict=True):
        torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=2e-4)
    if encoder == "remi":  # so that the work is cut into blocks
        assert batch.lengths.max() > max(attention.SCORES_AT_ONCE**0.5, dilation.STEPS_AT_ONCE)


def test_a_convolution_that_reads_the_last_step_loses_nothing_by_dropping_the_rest(monkeypatch):
    settings = RunSettings(encoder="note_tuple", network="conv", layers=3)
    tracks = EncodedTracks.encode(make_encoder(settings), TRACKS, "abcd")
    batch, body = (
        tracks.batch(cut_windows(TRACKS, 4), 2),
        BODIES["conv"](tracks.encoder.spec, settings).eval(),
    )
    quick = body(batch)
    monkeypatch.setattr(type(batch), "last", lambda whole, count: whole)
    torch.testing.assert_close(quick, body(batch))


def test_the_functions_are_as_exact_as_float32():
    values = np.linspace(-29, 29, 1001, dtype=np.float32)
    assert [exp(x) for x in values] == pytest.approx(np.exp(values), rel=3e-6)
    assert [tanh(x) for x in 9 * values] == pytest.approx(np.tanh(9 * values), abs=3e-7)


def test_attention_with_extreme_scores():
    tracks = EncodedTracks.encode(make_encoder(RunSettings(encoder="note_tuple")), TRACKS[2:3], "a")
    batch = tracks.batch(cut_windows(TRACKS[2:3], 8), 1)
    projected = 8 * torch.randn(len(batch.real), 12, generator=torch.manual_seed(0))
    expected = torch.nn.functional.scaled_dot_product_attention(*projected[batch.real].chunk(3, 1))
    torch.testing.assert_close(
        attention.attend(projected, batch, 1)[batch.real], expected, rtol=1e-3, atol=1e-3
    )
