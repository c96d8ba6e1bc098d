import pytest
import torch

from datamodules.window_datamodule import WindowDataModule
from lightning_modules.classifier import Classifier
from lightning_modules.fit import DivergedError, fit
from lightning_modules.inference import predict_windows
from lightning_modules.networks.network import Network
from lightning_modules.settings import RunSettings
from tune.scoring.predictions import macro_f1

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")


def train(corpus, should_stop=lambda check: False, **changes):
    settings = RunSettings(**{"width": 16, "layers": 1, "batch_size": 32} | changes)
    data = WindowDataModule(corpus, settings)
    torch.manual_seed(0)
    network = Network(data.spec, settings, len(corpus.classes))
    return fit(network, data, settings, should_stop=should_stop), network, data


def test_the_last_step_is_validated_even_off_the_interval(demo):
    assert [check.step for check in train(demo, steps=11, checks=3)[0]] == [4, 8, 11]


def test_a_run_stops_when_told(demo):
    checks, *_ = train(demo, lambda check: check.step == 4, steps=10, checks=5)
    assert [check.step for check in checks] == [2, 4]


def test_the_epoch_schedule_validates_each_epoch_until_patience_ends(demo):
    checks, _, data = train(demo, schedule="epochs", patience=2, learning_rate=1e-12)
    assert [check.step / data.batches_per_epoch for check in checks] == [1, 2, 3]


@pytest.mark.parametrize("network", ["transformer", "lstm"])
def test_it_learns_and_ends_on_its_best_checkpoint(demo, network):
    changes = {"steps": 80, "learning_rate": 0.02, "pooling": "mean", "precision": "float32"}
    checks, model, data = train(demo, network=network, **changes)
    windows = data.windows["validation"]
    cells = demo.labels[windows["track"]] * 4 + predict_windows(
        model, data.encoded, windows
    ).argmax(1)
    score = macro_f1(torch.tensor(cells).bincount(minlength=16).reshape(4, 4).numpy())
    assert score == pytest.approx(max(check.validation_f1 for check in checks), abs=1e-6)
    assert score > 0.9


def test_divergence_is_named(demo):
    with pytest.raises(DivergedError, match="lower learning_rate"):
        train(demo, steps=8, learning_rate=1e30)


def test_the_rates():
    def factors(at, **changes):
        module = Classifier(torch.nn.Linear(1, 1), RunSettings(**changes), torch.ones(2), 10)
        return [module.rate_factor(step) for step in at]

    assert factors([0, 499, 500, 1000], schedule="epochs") == pytest.approx([1, 1, 0.1, 0.01])
    assert factors([0, 75, 150, 575, 999], steps=1000) == pytest.approx(
        [0, 0.5, 1, 0.5, 0], abs=0.01
    )
