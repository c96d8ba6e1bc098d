"""A whole network: a body that reads a window, and the head that names its class."""

import torch
from torch import Tensor, nn

from datamodules.batches import Batch
from encoders.encoder import Spec
from lightning_modules.lstm import BiLstm
from lightning_modules.settings import NetworkSettings
from lightning_modules.transformer import Transformer

BODIES: dict[str, type[Transformer | BiLstm]] = {"transformer": Transformer, "lstm": BiLstm}

REFERENCE_BPM = 110


class Network(nn.Module):
    """The head appends the tempo, normalises, and applies dropout and one linear layer.

    The paper's head feeds the raw tempo to batch norm, whose running statistics make scores jump
    between validations. The stable head has the same size, with a scaled tempo and layer norm.
    """

    def __init__(self, spec: Spec, settings: NetworkSettings, class_count: int) -> None:
        super().__init__()
        self.body = BODIES[settings.network](spec, settings)
        self.scales_tempo = settings.head == "stable"
        width = self.body.output_width + 1
        self.norm = nn.LayerNorm(width) if self.scales_tempo else nn.BatchNorm1d(width)
        self.dropout = nn.Dropout(settings.dropout)
        self.classify = nn.Linear(width, class_count)

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, classes), in the batch's order
        tempo = (batch.bpm / REFERENCE_BPM).log2() if self.scales_tempo else batch.bpm
        features = torch.cat([self.body(batch).float(), tempo[:, None]], 1)
        return self.classify(self.dropout(self.norm(features))).float()
