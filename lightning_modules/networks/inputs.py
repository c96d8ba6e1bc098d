"""How a body takes in an encoder's steps: numbers as they are, tokens through an embedding."""

from collections.abc import Callable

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

    @property
    def vocabulary(self) -> Tensor | None:
        """Each token's vector, if it is the same wherever the token occurs."""
        is_fixed = isinstance(self.embed, nn.Embedding) and not self.dropout.probability
        return self.embed.get_parameter("weight") if is_fixed else None

    def through(self, layer: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
        """The steps after a layer, which for tokens is applied to the vocabulary in their place."""
        if self.vocabulary is None:
            return layer(self(values))
        table = layer(self.vocabulary)
        return F.embedding(values, table.float()).to(table.dtype)  # sums gradients in float32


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
        return self.inputs.through(lambda steps: self.linear(steps).relu(), values)
