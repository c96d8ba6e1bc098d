"""One training run under Lightning's Trainer, ending on its best or its last checkpoint."""

import logging
import math
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping
from lightning.pytorch.plugins.environments import LightningEnvironment

from datamodules.window_datamodule import WindowDataModule
from lightning_modules.checks import Check, DivergedError
from lightning_modules.classifier import Classifier
from lightning_modules.networks.network import Network
from lightning_modules.settings import TrainingSettings

logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="lightning")

RESIDENT_SHARE = 0.125  # of a card's free memory, which other workers need too


def fit(
    network: Network,
    data: WindowDataModule,
    settings: TrainingSettings,
    on_step: Callable[[float], None] = lambda share_done: None,
    on_check: Callable[[Check], None] = lambda check: None,
    gpu: int | None = None,
    blind: bool = False,
) -> list[Check]:
    """Train `network` in place, and return every validation.

    A `blind` run is validated only at its end, so that those windows can pick nothing.
    """
    if gpu is not None and settings.steps > data.batches_per_epoch:
        data.keep_on(torch.device("cuda", gpu), RESIDENT_SHARE * torch.cuda.mem_get_info(gpu)[0])
    module = Classifier(network, settings, torch.tensor(data.class_weights), data.batches_per_epoch)
    monitor = _Monitor(module.result, settings, on_step, on_check)
    callbacks: list[Callback] = [monitor]
    if settings.patience:
        callbacks.append(EarlyStopping("validation_score", patience=settings.patience, mode="max"))
    by_epoch = settings.schedule == "epochs"
    interval = data.batches_per_epoch if by_epoch else math.ceil(settings.steps / settings.checks)
    empty = tempfile.TemporaryDirectory()
    trainer = Trainer(
        default_root_dir=empty.name,  # under Slurm, Lightning loads any checkpoint that is there
        accelerator="cpu" if gpu is None else "cuda",
        devices=1 if gpu is None else [gpu],
        plugins=[LightningEnvironment()],  # under Slurm too, each run is on its own
        max_epochs=1,
        limit_train_batches=settings.steps,
        val_check_interval=settings.steps if blind else min(interval, settings.steps),
        num_sanity_val_steps=0,
        callbacks=callbacks,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    with empty:
        trainer.fit(module, data)
    network.load_state_dict(monitor.best_weights)
    return monitor.checks


class _Monitor(Callback):
    """Keeps the best weights in memory, and ends the run when it is done."""

    def __init__(
        self,
        network: Network,
        settings: TrainingSettings,
        on_step: Callable[[float], None],
        on_check: Callable[[Check], None],
    ) -> None:
        self.network = network
        self.settings = settings
        self.on_step = on_step
        self.on_check = on_check
        self.checks: list[Check] = []
        self.best_weights: dict[str, torch.Tensor] = {}

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        share_done = trainer.global_step / self.settings.steps
        self.on_step(share_done)
        # Lightning validates before it obeys a stop, so the last step is always checked.
        trainer.should_stop = share_done >= 1

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        metrics = {name: float(value) for name, value in trainer.callback_metrics.items()}
        check = Check(trainer.global_step, **metrics)
        if not math.isfinite(check.train_loss + check.validation_loss):
            raise DivergedError(f"the loss diverged by step {check.step}; lower learning_rate")
        self.checks.append(check)
        # Of equal scores the later is kept: it has the lower rate behind it.
        best = max(earlier.validation_score for earlier in self.checks)
        if check.validation_score >= best or self.settings.keep == "last":
            self.best_weights = {k: v.clone() for k, v in self.network.state_dict().items()}
        self.on_check(check)
