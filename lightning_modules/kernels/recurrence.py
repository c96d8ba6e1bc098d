"""Recurrent cells over a whole batch. Windows drop out as they end, so no padding is read.

A cell's inputs come multiplied by their weights. They are looked up by row, so for tokens they can
be a table of the vocabulary.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from datamodules.batching.batches import Batch
from lightning_modules.kernels import cell_loops
from lightning_modules.kernels.arithmetic import array


@dataclass(frozen=True)
class Course:
    """The order in which steps are read: every window's first, then every second, and so on."""

    steps: np.ndarray
    edges: np.ndarray
    """Where each moment starts in `steps`. Its windows are the first of the moment before."""
    step_count: int

    @classmethod
    def of(cls, batch: Batch, backwards: bool, moments: int | None = None) -> Self:
        lengths, last = array(batch.lengths)[::-1], array(batch.last_steps)[::-1]
        moment = np.arange(moments or lengths[0])[:, None]
        steps = last - moment if backwards else last + 1 - lengths + moment
        goes_on = moment < lengths
        return cls(steps[goes_on], np.append(0, goes_on.sum(1).cumsum()), len(batch.real))


def lstm(
    inputs: Tensor,
    tokens: Tensor | None,
    course: Course,
    to_gates: Tensor,
    to_factor: Tensor | None = None,
) -> Tensor:
    """(steps, width) states. Gates are in torch's order, and a factor's inputs come after them."""
    to_factor = to_gates[:0] if to_factor is None else to_factor
    return _Lstm.apply(inputs, to_gates, to_factor, _rows(tokens, course), course)


def gru(
    inputs: Tensor, tokens: Tensor | None, course: Course, to_gates: Tensor, bias: Tensor
) -> Tensor:
    return _Gru.apply(inputs, to_gates, bias, _rows(tokens, course), course)


def _rows(tokens: Tensor | None, course: Course) -> np.ndarray:
    return course.steps if tokens is None else array(tokens)[course.steps].astype(np.int64)


class _Lstm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *given: Any) -> Tensor:
        (inputs, to_gates, to_factor), (rows, course) = map(array, given[:3]), given[3:]
        states = np.zeros((course.step_count, to_gates.shape[1]), np.float32)
        shared = inputs, rows, course.steps, course.edges, to_gates, to_factor
        ctx.rest = *shared, *cell_loops.lstm_forward(*shared, states)
        return torch.from_numpy(states)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        slopes, ctx.rest = cell_loops.lstm_backward(*ctx.rest, array(gradients[0])), None
        return *map(torch.from_numpy, slopes), None, None


class _Gru(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *given: Any) -> Tensor:
        (inputs, to_gates, bias), (rows, course) = map(array, given[:3]), given[3:]
        states = np.zeros((course.step_count, to_gates.shape[1]), np.float32)
        shared = inputs, rows, course.steps, course.edges, to_gates
        ctx.rest = *shared, *cell_loops.gru_forward(*shared, bias, states)
        return torch.from_numpy(states)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        slopes, ctx.rest = cell_loops.gru_backward(*ctx.rest, array(gradients[0])), None
        return *map(torch.from_numpy, slopes), None, None
