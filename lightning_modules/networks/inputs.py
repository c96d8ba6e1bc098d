"""How a body takes in an encoder's steps: numbers as they are, tokens through an embedding."""

import torch.nn.functional as F
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from encoders.encoder import Spec
from lightning_modules.networks.dropout import PooledDropout
from lightning_modules.settings import NetworkSettings

REFERENCE_BPM = 110


def scaled_tempo(batch: Batch) -> Tensor:
    return (batch.bpm / REFERENCE_BPM).log2()


class Inputs(nn.Module):
    """Steps as vectors of `width` numbers, after the input dropout."""

    def __init__(self, spec: Spec, settings: NetworkSettings) -> None:
        super().__init__()
        self.width = settings.embedding if spec.vocabulary else spec.width
        self.embed = nn.Embedding(spec.vocabulary, self.width) if spec.vocabulary else nn.Identity()
        self.dropout = PooledDropout(settings.input_dropout)

    def forward(self, values: Tensor) -> Tensor:  # -> (steps, width)
        return self.dropout(self.embed(values))


class Projection(nn.Module):
    """The inputs, one linear layer and ReLU."""

    def __init__(self, spec: Spec, settings: NetworkSettings) -> None:
        super().__init__()
        self.inputs = Inputs(spec, settings)
        self.linear = nn.Linear(self.inputs.width, settings.width)
        if not spec.vocabulary:
            # Inputs are sparse, so a column acts as an embedding. At nn.Linear's usual scale the
            # positions drown it, and learning takes about twice as long.
            nn.init.normal_(self.linear.weight)

    def forward(self, values: Tensor) -> Tensor:  # -> (steps, width)
        embed = self.inputs.embed
        if isinstance(embed, nn.Embedding) and not self.inputs.dropout.probability:
            table = self.linear(embed.weight).relu()  # project the vocabulary, not every step
            return F.embedding(values, table.float()).to(table.dtype)  # sums gradients in float32
        return self.linear(self.inputs(values)).relu()
