"""Dropout, a residual sum and layer norm, in one pass over the steps."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from encoders.compiling import compiler
from lightning_modules.kernels import arithmetic
from lightning_modules.kernels.arithmetic import FAST, ONE, ZERO, array

compiled = compiler(globals(), arithmetic, **FAST)


def add_and_norm(x: Tensor, added: Tensor, kept: Tensor, norm: nn.LayerNorm) -> Tensor:
    """`norm(x + added * kept)`. `added` is used up."""
    return _AddAndNorm.apply(x, added, norm.weight, norm.bias, array(kept), np.float32(norm.eps))


class _AddAndNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        (x, scores, weight, bias), (kept, floor) = map(array, inputs[:4]), inputs[4:]
        normed, scales = np.empty_like(x), np.empty(len(x), np.float32)
        _forward(x, scores, kept, weight, bias, floor, normed, scales)
        ctx.rest = scores, kept, weight, scales
        return torch.from_numpy(normed)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        scores, _, weight, _ = ctx.rest
        of_x, of_norm = np.empty_like(scores), np.zeros((2, len(weight)), np.float32)
        _backward(array(gradients[0]), *ctx.rest, of_x, *of_norm)
        ctx.rest = None
        return *map(torch.from_numpy, (of_x, scores, *of_norm)), None, None


@compiled
def _forward(
    x: np.ndarray,
    added: np.ndarray,
    kept: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    floor: np.float32,
    normed: np.ndarray,
    scales: np.ndarray,
) -> None:
    """Leaves the standard scores in `added`."""
    width = x.shape[1]
    for row in range(len(x)):
        mean = variance = ZERO
        for n in range(width):
            added[row, n] = x[row, n] + added[row, n] * kept[row, n]
            mean += added[row, n]
        mean /= np.float32(width)
        for n in range(width):
            variance += (added[row, n] - mean) * (added[row, n] - mean)
        scales[row] = scale = ONE / np.sqrt(variance / np.float32(width) + floor)
        for n in range(width):
            added[row, n] = (added[row, n] - mean) * scale
            normed[row, n] = added[row, n] * weight[n] + bias[n]


@compiled
def _backward(
    gradient: np.ndarray,
    scores: np.ndarray,
    kept: np.ndarray,
    weight: np.ndarray,
    scales: np.ndarray,
    of_x: np.ndarray,
    of_weight: np.ndarray,
    of_bias: np.ndarray,
) -> None:
    """Leaves the slopes of what was added in `scores`."""
    width = scores.shape[1]
    for row in range(len(scores)):
        mean = along = ZERO
        for n in range(width):
            mean += gradient[row, n] * weight[n]
            along += gradient[row, n] * weight[n] * scores[row, n]
        for n in range(width):
            of_weight[n] += gradient[row, n] * scores[row, n]
            of_bias[n] += gradient[row, n]
        mean, along, scale = mean / np.float32(width), along / np.float32(width), scales[row]
        for n in range(width):
            of_x[row, n] = scale * (gradient[row, n] * weight[n] - mean - scores[row, n] * along)
        for n in range(width):
            scores[row, n] = of_x[row, n] * kept[row, n]
