"""What can be shown of a GPU without one. torch's meta device has shapes, and no numbers."""

import pytest
import torch
from support import QUICK, classes, random_notes
from torch.overrides import TorchFunctionMode

import groovetree
from datamodules.batching.batches import EncodedTracks
from datamodules.window_datamodule import WindowDataModule
from datamodules.windows import cut_windows
from encoders.registry import ENCODERS, make_encoder
from lightning_modules import fit
from lightning_modules.networks.network import BODIES, Network
from lightning_modules.settings import RunSettings

pytestmark = pytest.mark.usefixtures("blank_pictures")
META, TRACKS = torch.device("meta"), [random_notes(0), random_notes(1, hits=9)]


def network_and_batch(**choices):
    settings = RunSettings(width=8, layers=2, **choices)
    tracks = EncodedTracks.encode(make_encoder(settings), TRACKS, "ab")
    return Network(tracks.encoder.spec, settings, classes(3)), tracks.batch(
        cut_windows(TRACKS, 2), 16
    )


@pytest.mark.skipif(torch.cuda.is_available(), reason="this card works")
def test_a_card_that_torch_counts_and_cannot_use_leaves_the_work_to_the_processor(
    new_out, monkeypatch, capsys
):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    results = groovetree.run_study("lrt_lstm", "demo", out=new_out(), **QUICK | {"steps": 1})
    assert (results["failed"], "The GPU can't be used" in capsys.readouterr().err) == ({}, True)


def test_running_out_of_a_cards_memory_fails_one_run_however_it_is_reported(new_out, monkeypatch):
    errors = [
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR"),
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
    ]

    def failing(network, data, *arguments, real=fit.fit):
        if data.seed:
            raise errors[data.seed - 1]
        return real(network, data, *arguments)

    monkeypatch.setattr(fit, "fit", failing)
    results = groovetree.run_study(
        "lrt_lstm", "demo", out=new_out(), **QUICK | {"seeds": 4, "steps": 1}
    )
    assert [why.split(",")[0] for why in results["failed"].values()] == ["out of memory"] * 3


@pytest.mark.parametrize("name", ["lstm", "gru"])
def test_cudas_autocast_does_not_reach_recurrent_cells(name):
    network, batch = network_and_batch(network=name)
    seen = []
    network.members[0].body.forwards[0].register_forward_pre_hook(
        lambda *_: seen.append(torch.is_autocast_enabled("cuda"))
    )
    torch.set_autocast_enabled("cuda", True)
    try:
        network.eval()(batch)
        assert (seen, torch.is_autocast_enabled("cuda")) == ([False], True)
    finally:
        torch.set_autocast_enabled("cuda", False)


def test_a_copy_to_any_device_but_cuda_waits_until_it_is_done():
    options = []

    class Watching(TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), given=None):
            if function is torch.Tensor.to:
                options.append((arguments[2:], given or {}))
            return function(*arguments, **given or {})

    batch = network_and_batch()[1]
    with Watching():
        batch.to(META)
    assert options == [((), {})] * 10


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("pooling", ["last", "mean_max"])
def test_a_training_step_mixes_no_devices_and_reads_nothing_back(name, pooling):
    network, batch = network_and_batch(network=name, pooling=pooling)
    logits = network.to(META).member_logits(batch.to(META))
    logits.sum().backward()
    assert (logits.device, logits.shape) == (META, (1, len(batch), 3))


@pytest.mark.parametrize(
    "encoder", [name for name in ENCODERS if name not in ("tsd", "midi_like", "structured")]
)
def test_batches_that_are_cut_on_the_device_are_the_same(demo, encoder):
    settings, splits = (
        RunSettings(encoder=encoder, batch_size=8),
        {"train": demo.split("train")[::8]},
    )
    data = WindowDataModule(demo, settings, bucket_size=lambda size, _: size, splits=splits)
    expected = next(data.train_dataloader())
    assert not data.keep_on(torch.device("cpu"), most_bytes=1000)
    assert data.keep_on(torch.device("cpu"), most_bytes=1e9)
    batch = next(data.train_dataloader())
    for name in ("values", "positions", "index", "window"):
        torch.testing.assert_close(
            getattr(batch, name)[batch.real], getattr(expected, name)[expected.real]
        )
    for name in ("lengths", "bpm", "labels"):
        assert torch.equal(getattr(batch, name), getattr(expected, name))
