"""A whole network: bodies that read a window, each with the head that gives its logits."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from datamodules.targets.target import Target
from encoders.encoder import Spec
from lightning_modules.networks.convolution import Convolution
from lightning_modules.networks.inputs import scaled_tempo
from lightning_modules.networks.recurrent import BiLstm, Gru, MultiplicativeLstm, Recurrent
from lightning_modules.networks.transformer import Transformer
from lightning_modules.plugins import ADDED
from lightning_modules.settings import NetworkSettings

BODIES: dict[str, type[Transformer | Recurrent | Convolution]] = {
    "transformer": Transformer,
    "lstm": BiLstm,
    "gru": Gru,
    "mlstm": MultiplicativeLstm,
    "conv": Convolution,
}
DENSE_WIDTH = 32


def body_class(name: str) -> Any:
    return BODIES.get(name) or ADDED["network"][name]


def bucket_size_of(name: str) -> Callable[[int, float], int]:
    """A plug-in that does not say gets its whole batch padded together."""
    return getattr(body_class(name), "bucket_size", lambda batch_size, length: batch_size)


class Member(nn.Module):
    """The head appends the tempo, normalises, and applies dropout and one linear layer.

    The drum paper's head feeds the raw tempo to batch norm, whose running statistics make scores
    jump between validations. The stable head has the same size, with a scaled tempo and layer norm.
    The melody paper's dense head has no norm, two layers, and for two classes a single score.
    """

    def __init__(self, spec: Spec, settings: NetworkSettings, target: Target) -> None:
        super().__init__()
        class_count = len(target.names)
        self.body = body_class(settings.network)(spec, settings)
        self.head = settings.head
        self.sees_tempo = settings.tempo
        self.has_one_score = self.head == "dense" and target.is_exclusive and class_count == 2
        width = self.body.output_width + self.sees_tempo
        norms = {"stable": nn.LayerNorm, "paper": nn.BatchNorm1d, "dense": nn.Identity}
        self.norm = norms[self.head](width)
        self.dropout = nn.Dropout(settings.dropout)
        dense = self.head == "dense"
        self.hidden = nn.Linear(width, DENSE_WIDTH) if dense else None
        self.classify = nn.Linear(DENSE_WIDTH if dense else width, class_count - self.has_one_score)

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, classes)
        x = self.body(batch).float()
        if self.sees_tempo:
            tempo = batch.bpm if self.head == "paper" else scaled_tempo(batch)
            x = torch.cat([x, tempo[:, None]], 1)
        x = self.dropout(self.norm(x))
        logits = self.classify(self.hidden(x).relu() if self.hidden else x).float()
        return F.pad(logits, (0, 1)) if self.has_one_score else logits


class Network(nn.Module):
    """One member, or an ensemble of them that are trained side by side and averaged."""

    temperature: Tensor

    def __init__(self, spec: Spec, settings: NetworkSettings, target: Target) -> None:
        super().__init__()
        self.target = target
        self.bucket_size = bucket_size_of(settings.network)
        members = (Member(spec, settings, target) for _ in range(settings.members))
        self.members = nn.ModuleList(members)
        self.register_buffer("temperature", torch.ones(()))

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def member_logits(self, batch: Batch) -> Tensor:  # -> (members, windows, classes)
        return torch.stack([member(batch) for member in self.members])

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, classes), in the batch's order
        """The ensemble's logits, calibrated by the temperature."""
        return self.target.of_members(self.member_logits(batch)) / self.temperature

    def vectors(self, batch: Batch) -> Tensor:  # -> (windows, members * output_width)
        """What the heads read, but for the tempo."""
        return torch.cat([member.get_submodule("body")(batch) for member in self.members], 1)
