"""The one LightningModule: any network, trained to tell the labels of windows."""

import copy
import math
from functools import cache
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, StepLR
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torchmetrics import MeanMetric
from torchmetrics.functional.classification import binary_auroc

from datamodules.batching.batches import Batch
from lightning_modules.networks.network import Network
from lightning_modules.settings import TrainingSettings

WARM_UP_SHARE = 0.15
AVERAGED_SHARE = 0.1


class Classifier(LightningModule):
    """Logs `train_loss`, `validation_loss`, `validation_score`, and for two classes the AUC.

    `network` is what is trained. `result` is what is validated and kept: a running average of its
    weights over about the last tenth of the steps, which scores well while the rate is still high.
    """

    class_weights: Tensor

    def __init__(
        self,
        network: Network,
        settings: TrainingSettings,
        class_weights: Tensor,
        batches_per_epoch: int,
    ) -> None:
        super().__init__()
        self.network = network
        self.settings = settings
        self.batches_per_epoch = batches_per_epoch
        self.result = copy.deepcopy(network) if settings.average_weights else network
        self.register_buffer("class_weights", class_weights.float())
        # The check that is switched off would make a GPU wait at every step.
        self.train_loss = MeanMetric(nan_strategy="disable")
        self._validated: list[tuple[Tensor, Tensor]] = []

    def forward(self, batch: Batch) -> Tensor:
        """Logits; in training, those of each member in turn, so that each learns on its own."""
        low = self.settings.precision == "auto" and has_fast_bfloat16(self.device.type)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=low):
            return (
                self.network.member_logits(batch).flatten(0, 1)
                if self.training
                else self.result(batch)
            )

    def training_step(self, batch: Batch) -> Tensor:
        labels = torch.cat([batch.labels] * len(self.network.members))
        loss = self.network.target.loss(self(batch), labels, self.class_weights)
        self.train_loss.update(loss.detach())
        return loss

    def on_train_start(self) -> None:
        self._averaged, self._trained = (
            [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]
            for network in (self.result, self.network)
        )

    def on_train_batch_end(self, *_: Any) -> None:
        if self.result is not self.network:
            newest = 1 / (1 + AVERAGED_SHARE * (self.global_step - 1))
            get_ema_multi_avg_fn(1 - newest)(self._averaged, self._trained, None)

    def validation_step(self, batch: Batch) -> None:
        self._validated.append((self(batch), batch.labels))

    def on_validation_epoch_end(self) -> None:
        target = self.network.target
        logits, labels = map(torch.cat, zip(*self._validated, strict=True))
        outputs = target.outputs(logits.cpu().numpy())
        self.log("train_loss", self.train_loss.compute())
        # A class that a fold never trains on has no weight, and may be all that is held out.
        self.log("validation_loss", target.loss(logits, labels, self.class_weights.clamp(min=1e-6)))
        self.log("validation_score", target.score(outputs, labels.cpu().numpy()))
        if target.is_exclusive and len(target.names) == len(labels.unique()) == 2:
            self.log("validation_auc", binary_auroc(logits.softmax(1)[:, 1], labels))
        self.train_loss.reset()
        self._validated.clear()

    def transfer_batch_to_device(self, batch: Batch, device: torch.device, index: int) -> Batch:
        return batch.to(device)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(
            self.network.parameters(),
            self.settings.learning_rate,
            weight_decay=self.settings.weight_decay,
            fused=True,
        )
        schedule: LRScheduler
        if self.settings.schedule == "epochs":
            schedule = StepLR(optimizer, self.batches_per_epoch * self.settings.decay_epochs)
        else:
            schedule = LambdaLR(optimizer, self._one_cycle)
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def _one_cycle(self, step: int) -> float:
        """A straight rise and a cosine fall. torch's OneCycleLR has one shape for both."""
        done = min((step + 0.5) / self.settings.steps, 1)
        if done < WARM_UP_SHARE:
            return done / WARM_UP_SHARE
        return (1 + math.cos(math.pi * (done - WARM_UP_SHARE) / (1 - WARM_UP_SHARE))) / 2


@cache
def has_fast_bfloat16(device_type: str) -> bool:
    """Whether the hardware multiplies in bfloat16. Where it is emulated, float32 is faster."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device_type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
