"""A residual convolution over three steps, some hundred steps at a time."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from encoders.compiling import compiler
from lightning_modules.kernels import arithmetic
from lightning_modules.kernels.arithmetic import FAST, ZERO, array

STEPS_AT_ONCE = 256
compiled = compiler(globals(), arithmetic, **FAST)


def convolve(x: Tensor, normed: Tensor, layer: nn.Linear, neighbours: Tensor) -> Tensor:
    """`x + relu(layer(normed[neighbours]))`, for the steps in the middle of these (steps, 3).

    A neighbour of -1 is silence. Any other step gets zeros.
    """
    return _Convolution.apply(x, normed, layer.weight, layer.bias, array(neighbours))


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        (x, normed, weight, bias), neighbours = map(array, inputs[:4]), inputs[4]
        result, is_on = np.zeros_like(x), np.empty(x.shape, np.bool_)
        _forward(x, normed, weight, bias, neighbours, result, is_on)
        ctx.rest = normed, weight, neighbours, is_on
        return torch.from_numpy(result)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        normed, weight, *_ = ctx.rest
        slopes = np.zeros_like(normed), np.zeros_like(weight), np.zeros(len(weight), np.float32)
        _backward(array(gradients[0]), *ctx.rest, *slopes)
        ctx.rest = None
        return gradients[0], *map(torch.from_numpy, slopes), None


@compiled
def _forward(
    x: np.ndarray,
    normed: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    neighbours: np.ndarray,
    result: np.ndarray,
    is_on: np.ndarray,
) -> None:
    for first in range(0, len(neighbours), STEPS_AT_ONCE):
        own = neighbours[first : first + STEPS_AT_ONCE]
        sums = np.dot(_side_by_side(normed, own), weight.T)
        for row in range(len(own)):
            step = np.uint64(own[row, 1])
            for n in range(x.shape[1]):
                level = sums[row, n] + bias[n]
                is_on[step, n] = level > ZERO
                result[step, n] = x[step, n] + (level if level > ZERO else ZERO)


@compiled
def _backward(
    gradient: np.ndarray,
    normed: np.ndarray,
    weight: np.ndarray,
    neighbours: np.ndarray,
    is_on: np.ndarray,
    of_normed: np.ndarray,
    of_weight: np.ndarray,
    of_bias: np.ndarray,
) -> None:
    width = normed.shape[1]
    for first in range(0, len(neighbours), STEPS_AT_ONCE):
        own = neighbours[first : first + STEPS_AT_ONCE]
        of_sums = np.empty((len(own), width), np.float32)
        for row in range(len(own)):
            step = np.uint64(own[row, 1])
            for n in range(width):
                of_sums[row, n] = gradient[step, n] * np.float32(is_on[step, n])
                of_bias[n] += of_sums[row, n]
        more = np.dot(of_sums.T, _side_by_side(normed, own))
        for row in range(width):
            for n in range(3 * width):
                of_weight[row, n] += more[row, n]
        of_taps = np.dot(of_sums, weight).reshape(-1, width)
        for tap, step in enumerate(own.ravel()):
            if step >= 0:
                for n in range(width):
                    of_normed[step, n] += of_taps[tap, n]


@compiled
def _side_by_side(normed: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    taps = np.zeros((neighbours.size, normed.shape[1]), np.float32)
    for tap, step in enumerate(neighbours.ravel()):
        if step >= 0:
            for n in range(normed.shape[1]):
                taps[tap, n] = normed[step, n]
    return taps.reshape(len(neighbours), -1)
