"""How a body takes in an encoder's steps: numbers as they are, tokens through an embedding."""

import torch.nn.functional as F
from torch import Tensor, nn

from encoders.encoder import Spec

EMBEDDING_WIDTH = 64


def embedding(spec: Spec) -> tuple[nn.Module, int]:
    """The module that makes steps into vectors, and their width."""
    if spec.vocabulary:
        return nn.Embedding(spec.vocabulary, EMBEDDING_WIDTH), EMBEDDING_WIDTH
    return nn.Identity(), spec.width


class Projection(nn.Module):
    """The embedding, one linear layer and ReLU."""

    def __init__(self, spec: Spec, width: int) -> None:
        super().__init__()
        self.embed, input_width = embedding(spec)
        self.linear = nn.Linear(input_width, width)
        if not spec.vocabulary:
            # Inputs are sparse, so a column acts as an embedding. At nn.Linear's usual scale the
            # positions drown it, and learning takes about twice as long.
            nn.init.normal_(self.linear.weight)

    def forward(self, values: Tensor) -> Tensor:  # -> (steps, width)
        if isinstance(self.embed, nn.Embedding):  # project the vocabulary, not every step
            table = self.linear(self.embed.weight).relu()
            return F.embedding(values, table.float()).to(table.dtype)  # sums gradients in float32
        return self.linear(values).relu()
