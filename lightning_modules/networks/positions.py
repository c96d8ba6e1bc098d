"""Positional encodings: the paper's equations 1 and 2, and its learned map of tree paths."""

import math

import torch
from torch import Tensor, nn

from encoders.encoder import Spec

INDEX_BASE = 10_000
SHORTEST_PERIOD_SECONDS = 0.1
LONGEST_PERIOD_SECONDS = 300


class Sinusoids(nn.Module):
    """Sines in the even features and cosines in the odd, at rates that fall by `span` in all."""

    rates: Tensor
    phases: Tensor

    def __init__(self, width: int, fastest_rate: float, span: float) -> None:
        super().__init__()
        feature = torch.arange(width)
        rates = fastest_rate / span ** (feature // 2 * 2 / width)
        self.register_buffer("rates", rates, persistent=False)
        self.register_buffer("phases", feature % 2 * math.pi / 2, persistent=False)

    def forward(self, positions: Tensor) -> Tensor:  # (steps,) -> (steps, width)
        return torch.addcmul(self.phases, positions[:, None].float(), self.rates).sin_()


def positional_encoding(spec: Spec, width: int) -> nn.Module:
    if spec.position == "path":
        return nn.Linear(spec.path_width, width)
    if spec.position == "seconds":
        span = LONGEST_PERIOD_SECONDS / SHORTEST_PERIOD_SECONDS
        return Sinusoids(width, 2 * math.pi / SHORTEST_PERIOD_SECONDS, span)
    return Sinusoids(width, 1, INDEX_BASE)
