"""The baseline: our models written the usual Lightning way, and trained with the paper's recipe.

torch's own layers, batches of 128 padded to the longest, a DataLoader, the default Trainer and all
cores. In its favour, every window is a tensor before the clock starts.
"""

import json
import logging
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from lightning import Callback, LightningModule, Trainer, seed_everything
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader
from torchmetrics.classification import MulticlassF1Score

from benchmarks.stock_bodies import STOCK_BODIES
from datamodules.sources import load_corpus
from datamodules.window_datamodule import WindowDataModule
from encoders.encoder import Spec
from lightning_modules.networks.inputs import REFERENCE_BPM, Inputs
from lightning_modules.settings import RunSettings

WARM_UP_STEPS = 2


class StockClassifier(LightningModule):
    def __init__(self, spec: Spec, settings: RunSettings, class_weights: Tensor) -> None:
        super().__init__()
        self.settings = settings
        self.inputs = Inputs(spec, settings)
        body: Any = STOCK_BODIES[settings.network](spec, settings, self.inputs.width)
        self.body = body
        width = body.width
        self.head = nn.Sequential(
            nn.LayerNorm(width + 1),
            nn.Dropout(settings.dropout),
            nn.Linear(width + 1, len(class_weights)),
        )
        self.loss = nn.CrossEntropyLoss(class_weights)
        self.f1 = MulticlassF1Score(len(class_weights))

    def forward(self, x: Tensor, positions: Tensor, lengths: Tensor, bpm: Tensor) -> Tensor:
        padding = torch.arange(x.shape[1], device=x.device) >= lengths[:, None]
        x = self.body(self.inputs(x), positions, padding)
        if self.settings.pooling == "last":
            pooled = x[torch.arange(len(x)), lengths - 1]
        else:
            pooled = x.masked_fill(padding[..., None], 0).sum(1) / lengths[:, None]
        return self.head(torch.cat([pooled, (bpm / REFERENCE_BPM).log2()[:, None]], 1))

    def training_step(self, batch: list[Tensor]) -> Tensor:
        loss = self.loss(self(*batch[:-1]), batch[-1])
        self.log("train_loss", loss)
        return loss

    def validation_step(self, batch: list[Tensor]) -> None:
        self.f1.update(F.softmax(self(*batch[:-1]), 1), batch[-1])
        self.log("validation_f1", self.f1)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(self.parameters(), 0.001)
        return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 50, 0.1)]


class Stopwatch(Callback):
    """Notes the time of every step and validation, and stops the run when it has seen enough."""

    def __init__(self, seconds: float, target_f1: float | None) -> None:
        self.seconds = seconds
        self.target_f1 = target_f1
        self.steps: list[tuple[float, int]] = []
        self.checks: list[tuple[float, float]] = []

    def on_train_start(self, *_: Any) -> None:
        self.started = time.perf_counter()

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, loss: Any, batch: Any, index: int
    ) -> None:
        float(loss["loss"])  # a GPU has to finish the step before it is timed
        self.steps.append((time.perf_counter() - self.started, len(batch[0])))
        if self.steps[-1][0] > self.seconds and len(self.steps) > 2 * WARM_UP_STEPS:
            trainer.should_stop = True

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        if not trainer.sanity_checking and self.target_f1:
            score = float(trainer.callback_metrics["validation_f1"])
            self.checks.append((time.perf_counter() - self.started, score))
            print(f"baseline: F1 {score:.3f} at {self.checks[-1][0]:.0f} s", file=sys.stderr)
            if [f1 >= self.target_f1 for _, f1 in self.checks[-2:]] == [True, True]:
                trainer.should_stop = True


def loader(data: WindowDataModule, windows: np.ndarray, shuffle: bool) -> DataLoader:
    facts = zip(windows["bpm"], data.corpus.labels[windows["track"]], strict=True)
    items = [
        tuple(map(torch.tensor, (values, positions, len(values), bpm, label)))
        for (values, positions), (bpm, label) in zip(
            data.encoded.arrays(windows), facts, strict=True
        )
    ]
    return DataLoader(items, 128, shuffle, collate_fn=_pad)  # type: ignore[arg-type]


def _pad(items: list[tuple[Tensor, ...]]) -> list[Tensor]:
    values, positions, *rest = map(list, zip(*items, strict=True))
    return [pad_sequence(values, True), pad_sequence(positions, True), *map(torch.stack, rest)]


def train(
    data: str | None, settings: dict[str, Any], seconds: float, target_f1: float | None = None
) -> dict[str, Any]:
    """Without a `target_f1`, nothing is validated, so all of the time goes to training."""
    seed_everything(0, verbose=False)
    run = RunSettings(**settings | {"class_balance": 0, "track_balance": 0})
    windows = WindowDataModule(load_corpus(data), run)
    model = StockClassifier(windows.spec, run, torch.tensor(windows.class_weights).float())
    training = loader(windows, windows.windows["train"], shuffle=True)
    validation = (
        loader(windows, windows.windows["validation"], shuffle=False) if target_f1 else None
    )
    stopwatch = Stopwatch(seconds, target_f1)
    with tempfile.TemporaryDirectory() as folder:
        Trainer(
            default_root_dir=folder,
            max_epochs=-1,
            callbacks=[stopwatch],
            enable_progress_bar=False,
            enable_model_summary=False,
        ).fit(model, training, validation)
    timed = stopwatch.steps[WARM_UP_STEPS:]
    elapsed = timed[-1][0] - stopwatch.steps[WARM_UP_STEPS - 1][0]
    return {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "windows_per_second": sum(size for _, size in timed) / elapsed,
        "checks": stopwatch.checks,
        "seconds": timed[-1][0],
    }


if __name__ == "__main__":
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")
    data, models, seconds, target_f1 = json.loads(sys.argv[1])
    timings = [train(data, settings, seconds, target_f1) for settings in models]
    Path(sys.argv[2]).write_text(json.dumps(timings))
