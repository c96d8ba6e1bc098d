"""A whole network: bodies that read a window, each with the head that names its class."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from encoders.encoder import Spec
from lightning_modules.networks.convolution import Convolution
from lightning_modules.networks.inputs import scaled_tempo
from lightning_modules.networks.recurrent import BiLstm, Gru, MultiplicativeLstm, Recurrent
from lightning_modules.networks.transformer import Transformer
from lightning_modules.settings import NetworkSettings

BODIES: dict[str, type[Transformer | Recurrent | Convolution]] = {
    "transformer": Transformer,
    "lstm": BiLstm,
    "gru": Gru,
    "mlstm": MultiplicativeLstm,
    "conv": Convolution,
}
DENSE_WIDTH = 32


class Member(nn.Module):
    """The head appends the tempo, normalises, and applies dropout and one linear layer.

    The drum paper's head feeds the raw tempo to batch norm, whose running statistics make scores
    jump between validations. The stable head has the same size, with a scaled tempo and layer norm.
    The melody paper's dense head has no norm, two layers, and for two classes a single score.
    """

    def __init__(self, spec: Spec, settings: NetworkSettings, class_count: int) -> None:
        super().__init__()
        self.body = BODIES[settings.network](spec, settings)
        self.head = settings.head
        self.sees_tempo = settings.tempo
        self.has_one_score = self.head == "dense" and class_count == 2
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

    def __init__(self, spec: Spec, settings: NetworkSettings, class_count: int) -> None:
        super().__init__()
        self.class_count = class_count
        self.bucket_size = BODIES[settings.network].bucket_size
        members = (Member(spec, settings, class_count) for _ in range(settings.members))
        self.members = nn.ModuleList(members)
        self.register_buffer("temperature", torch.ones(()))

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def member_logits(self, batch: Batch) -> Tensor:  # -> (members, windows, classes)
        return torch.stack([member(batch) for member in self.members])

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, classes), in the batch's order
        """Logits whose softmax is the members' mean probability, calibrated by the temperature."""
        return self.member_logits(batch).log_softmax(2).logsumexp(0) / self.temperature
