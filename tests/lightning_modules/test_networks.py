import numpy as np
import pytest
import torch
from support import classes, random_notes
from torch import nn

from datamodules.batching.batches import EncodedTracks
from datamodules.windows import cut_windows
from encoders.encoder import Spec
from encoders.errors import InputError
from encoders.registry import make_encoder
from lightning_modules.calibration import fit_temperature
from lightning_modules.models.network_model import NetworkModel
from lightning_modules.networks.cells import MultiplicativeLstmCell
from lightning_modules.networks.dropout import PooledDropout
from lightning_modules.networks.network import Network
from lightning_modules.networks.positions import positional_encoding
from lightning_modules.saved_model import Description, SavedModel
from lightning_modules.settings import RunSettings
from tune.definition.study_files import load_study

TRACKS = [random_notes(seed, hits=8 + 15 * seed) for seed in range(4)]


def build(**changes):
    settings = RunSettings(**changes)
    torch.manual_seed(0)
    encoder = make_encoder(settings)
    batch = EncodedTracks.encode(encoder, TRACKS, "abcd").batch(cut_windows(TRACKS, 2), 7)
    return Network(encoder.spec, settings, classes(4)).eval(), batch


def windows_of(batch):
    for end, length in zip(batch.last_steps + 1, batch.lengths, strict=True):
        yield batch.values[end - length : end], batch.positions[end - length : end]


def pool(steps, pooling):
    return steps[-1] if pooling == "last" else steps.mean(0)


@pytest.mark.parametrize("head", ["paper", "stable"])
def test_the_papers_model_has_its_88138_parameters(head):
    assert build(head=head)[0].parameter_count == 88_138


@pytest.mark.parametrize("pooling", ["last", "mean"])
def test_the_transformer_computes_what_torchs_own_does(pooling):
    network, batch = build(pooling=pooling, layers=2)
    body = network.members[0].body
    stock = nn.TransformerEncoder(nn.TransformerEncoderLayer(64, 2, 32), 2, None, False).eval()
    for ours, theirs in zip(body.layers, stock.layers, strict=True):
        for mine, other in zip(ours.parameters(), pick(theirs), strict=True):
            other.data = mine.data.add_(torch.randn_like(mine) * 0.05)
    expected = [
        pool(stock(body.project(values) + body.position(paths)), pooling)
        for values, paths in windows_of(batch)
    ]
    torch.testing.assert_close(body(batch), torch.stack(expected), atol=1e-4, rtol=1e-4)


def pick(layer):
    parts = layer.self_attn, layer.norm1, layer.linear1, layer.linear2, layer.norm2
    return [parameter for part in parts for parameter in part.parameters()]


@pytest.mark.parametrize("pooling", ["last", "mean"])
def test_the_lstm_computes_what_torchs_own_does(pooling):
    network, batch = build(network="lstm", pooling=pooling, layers=2, width=8)
    body, stock = network.members[0].body, nn.LSTM(37 + 14, 8, 2, bidirectional=True)
    directions = [part for pair in zip(body.forwards, body.backwards, strict=True) for part in pair]
    for mine, other in zip(
        nn.Sequential(*directions).parameters(), stock.parameters(), strict=True
    ):
        other.data.copy_(mine)
    expected = [pool(stock(torch.cat(window, 1))[0], pooling) for window in windows_of(batch)]
    torch.testing.assert_close(body(batch), torch.stack(expected), atol=1e-5, rtol=1e-4)


def test_the_ends_are_each_directions_last_state():
    network, batch = build(network="lstm", pooling="ends", layers=1, width=8)
    body = network.members[0].body
    expected = [
        torch.cat([body.forwards[0](x)[0][-1], body.backwards[0](x.flip(0))[0][-1]])
        for x in (torch.cat(window, 1) for window in windows_of(batch))
    ]
    torch.testing.assert_close(body(batch), torch.stack(expected), atol=1e-5, rtol=1e-4)


def test_the_multiplicative_lstm_is_an_lstm_on_the_product_of_input_and_state():
    torch.manual_seed(0)
    ours, stock, x = MultiplicativeLstmCell(5, 3), nn.LSTMCell(5, 3), torch.randn(7, 2, 5)
    gates = torch.arange(12).view(4, 3)[[0, 1, 3, 2]].flatten()  # torch has the output gate last
    stock.weight_ih.data, stock.bias_ih.data = (
        ours.input_gates.weight[gates],
        ours.input_gates.bias[gates],
    )
    stock.weight_hh.data, stock.bias_hh.data = ours.factor_gates.weight[gates], torch.zeros(12)
    state = memory = torch.zeros(2, 3)
    for step in x:
        state, memory = stock(step, (ours.input_factor(step) * ours.state_factor(state), memory))
    torch.testing.assert_close(ours(x)[0][-1], state)


def test_the_convolutions_compute_what_torchs_own_do():
    network, batch = build(network="conv", encoder="lrt", pooling="mean_max", tempo=False, width=8)
    body, expected = network.members[0].body, []
    for values, _ in windows_of(batch):
        x = body.project(values).relu()
        for depth, (norm, layer) in enumerate(zip(body.norms, body.layers, strict=True)):
            kernel = layer.weight.view(8, 3, 8).mT
            x = x + torch.conv1d(norm(x).T, kernel, layer.bias, 1, "same", 2**depth).relu().T
        expected.append(torch.cat([x.mean(0), x.amax(0)]))
    torch.testing.assert_close(body(batch), torch.stack(expected), atol=1e-4, rtol=1e-4)


def test_the_melody_papers_network_has_the_size_of_its_parts():
    settings = load_study("melody_resolution").settings.model_copy(update={"network": "lstm"})
    embedding, direction = 278 * 128, 4 * 64 * (128 + 64 + 2)
    expected = embedding + 2 * direction + (128 + 1) * 32 + (32 + 1)
    assert Network(make_encoder(settings).spec, settings, classes(2)).parameter_count == expected


def test_an_ensemble_averages_its_members_probabilities():
    network, batch = build(network="conv", members=3, width=8)
    each = network.member_logits(batch).softmax(2)
    assert not torch.allclose(each[0], each[1])
    torch.testing.assert_close(network(batch).softmax(1), each.mean(0))


def test_the_temperature_undoes_overconfidence():
    # Right nine times in ten, at odds of 81 to 1 where 9 to 1 is due.
    labels = np.array([0] * 9 + [1])
    probabilities = np.tile([81 / 82, 1 / 82], (10, 1))
    assert fit_temperature(classes(2), probabilities, labels, np.arange(10)) == pytest.approx(
        2, abs=0.03
    )


def test_bfloat16_attention_gives_the_float32_gradient():
    network, batch = build(layers=2)

    def gradient(low):
        with torch.autocast("cpu", torch.bfloat16, enabled=low):
            loss = nn.functional.cross_entropy(network(batch), batch.labels)
        return torch.autograd.grad(loss, network.members[0].body.layers[0].query_key_value.weight)[
            0
        ]

    assert (gradient(True) - gradient(False)).norm() < 0.05 * gradient(False).norm()


def test_positions_follow_the_papers_equations():
    by_index = positional_encoding(Spec(), 4)(torch.tensor([3]))[0]
    assert by_index == pytest.approx([np.sin(3), np.cos(3), np.sin(0.03), np.cos(0.03)], abs=1e-5)
    by_time = positional_encoding(Spec(position="seconds"), 4)(torch.tensor([0.025]))[0]
    slow = np.pi / 2 / 3000**0.5
    assert by_time == pytest.approx([1, 0, np.sin(slow), np.cos(slow)], abs=1e-5)


def test_dropout_drops_its_share_anew_each_time_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = PooledDropout(0.25), torch.ones(400, 100)
    first, second = dropout(ones) == 0, dropout(ones) == 0
    assert first.float().mean() == pytest.approx(0.25, abs=0.01)
    assert (first & second).float().mean() == pytest.approx(0.25**2, abs=0.01)
    assert dropout(ones).mean() == pytest.approx(1, abs=0.02)
    assert dropout.eval()(ones) is ones


def test_a_saved_model_is_refused_if_damaged_or_from_a_newer_release(tmp_path):
    path = tmp_path / "model.safetensors"
    description = Description(settings=RunSettings(), classes=tuple("abcd"), trained_on="noise")
    SavedModel(NetworkModel(build()[0], make_encoder(RunSettings())), description).save(path)
    content = path.read_bytes()
    assert SavedModel.load(path).classes == tuple("abcd")
    path.write_bytes(content.replace(b'version\\":4', b'version\\":9'))
    with pytest.raises(InputError, match="newer groovetree"):
        SavedModel.load(path)
    path.write_bytes(content[:-100])
    with pytest.raises(InputError, match="damaged"):
        SavedModel.load(path)
