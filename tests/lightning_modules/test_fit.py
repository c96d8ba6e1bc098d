from dataclasses import replace

import numpy as np
import pytest
import torch

from datamodules.targets.scores import macro_f1
from datamodules.window_datamodule import WindowDataModule
from lightning_modules.classifier import Classifier
from lightning_modules.fit import DivergedError, fit
from lightning_modules.inference import predict_windows
from lightning_modules.networks.network import Network
from lightning_modules.settings import RunSettings

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")


def train(corpus, **changes):
    settings = RunSettings(**{"width": 16, "layers": 1, "batch_size": 32} | changes)
    data = WindowDataModule(corpus, settings)
    torch.manual_seed(0)
    network = Network(data.spec, settings, corpus.target)
    return fit(network, data, settings), network, data


def test_the_last_step_is_validated_even_off_the_interval(demo):
    assert [check.step for check in train(demo, steps=11, checks=3)[0]] == [4, 8, 11]


def test_the_epoch_schedule_validates_each_epoch_until_patience_ends(demo):
    checks, _, data = train(demo, schedule="epochs", patience=2, learning_rate=1e-12)
    assert [check.step / data.batches_per_epoch for check in checks] == [1, 2, 3]


def validation_f1(model, data):
    windows = data.windows["validation"]
    guesses = predict_windows(model, data.encoded, windows).argmax(1)
    cells = data.corpus.labels[windows["track"]] * 4 + guesses
    return macro_f1(np.bincount(cells, minlength=16).reshape(4, 4))


LEARNING = {"steps": 80, "learning_rate": 0.02, "pooling": "mean", "precision": "float32"}


@pytest.mark.parametrize("network", ["transformer", "lstm"])
def test_it_learns(demo, network):
    assert validation_f1(*train(demo, network=network, checks=2, **LEARNING)[1:]) > 0.9


@pytest.mark.parametrize("keep", ["best", "last"])
def test_it_ends_on_the_checkpoint_that_is_asked_for_by_the_f1_that_scores_it(demo, keep):
    # With every validation track called funk, learning the true styles makes the score fall.
    tracks = (replace(t, label="funk") if t.split == "validation" else t for t in demo.tracks)
    checks, *trained = train(replace(demo, tracks=tuple(tracks)), keep=keep, **LEARNING)
    scores = {"best": max(c.validation_score for c in checks), "last": checks[-1].validation_score}
    assert scores["best"] > scores["last"] + 0.02
    assert validation_f1(*trained) == pytest.approx(scores[keep], abs=1e-6)


def test_divergence_is_named(demo):
    with pytest.raises(DivergedError, match="lower learning_rate"):
        train(demo, steps=8, learning_rate=1e30)


def test_the_rates():
    def factors(at, **changes):
        module = Classifier(torch.nn.Linear(1, 1), RunSettings(**changes), torch.ones(2), 10)
        [optimizer], [schedule] = module.configure_optimizers()
        rates = []
        for _ in range(max(at) + 1):
            rates.append(optimizer.param_groups[0]["lr"] / module.settings.learning_rate)
            optimizer.step()
            schedule["scheduler"].step()
        return [rates[step] for step in at]

    assert factors([0, 499, 500, 1000], schedule="epochs") == pytest.approx([1, 1, 0.1, 0.01])
    assert factors([0, 75, 150, 575, 999], steps=1000) == pytest.approx(
        [0, 0.5, 1, 0.5, 0], abs=0.01
    )
