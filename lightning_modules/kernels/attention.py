"""Self-attention within each window. Where its weights are many, they are worked out twice."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from datamodules.batching.batches import Batch
from encoders.compiling import compiler
from lightning_modules.kernels import arithmetic
from lightning_modules.kernels.arithmetic import FAST, ONE, REACH, ZERO, array, exp

SCORES_AT_ONCE = 40_000
MOST_KEPT_WEIGHTS = 12_000_000
_MODERATE = REACH / 2  # scores within this need no shift
compiled = compiler(globals(), arithmetic, **FAST)


def attend(projected: Tensor, batch: Batch, heads: int) -> Tensor:
    """From (steps, 3 * width) queries, keys and values to (steps, width). Padding gets zeros."""
    return _Attention.apply(
        projected, array(batch.last_steps + 1 - batch.lengths), array(batch.lengths), heads
    )


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, projected: Tensor, *windows: Any) -> Tensor:
        attended = projected.new_empty(len(projected), projected.shape[1] // 3)
        count = windows[2] * (windows[1] ** 2).sum()
        kept = np.empty(count if count <= MOST_KEPT_WEIGHTS else 0, np.float32)
        _forward(array(projected), *windows, array(attended), kept)
        ctx.save_for_backward(projected, attended)
        ctx.rest = windows, kept
        return attended

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (projected, attended), (windows, kept) = ctx.saved_tensors, ctx.rest
        slopes = torch.empty_like(projected)
        _backward(
            array(projected),
            *windows,
            array(attended),
            kept,
            array(gradients[0]),
            array(slopes),
        )
        ctx.rest = None
        return slopes, None, None, None


@compiled
def _forward(
    projected: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    heads: int,
    attended: np.ndarray,
    kept: np.ndarray,
) -> None:
    width = attended.shape[1]
    size, used = width // heads, 0
    scale = np.float32(size**-0.5)
    for window in range(len(starts)):
        start, length = starts[window], lengths[window]
        _clear(attended, starts, window)
        block = max(SCORES_AT_ONCE // length, 16)
        for head in range(heads):
            column = head * size
            keys = _taken(projected, start, length, width + column, size, ONE)
            values = _taken(projected, start, length, 2 * width + column, size, ONE)
            for first in range(start, start + length, block):
                count = min(block, start + length - first)
                odds, used = _room(kept, used, count, length)
                _weigh(_taken(projected, first, count, column, size, scale), keys, odds)
                _add(_divided(np.dot(odds, values), odds), attended, first, column, ONE)


@compiled
def _backward(
    projected: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    heads: int,
    attended: np.ndarray,
    kept: np.ndarray,
    gradient: np.ndarray,
    slopes: np.ndarray,
) -> None:
    width = attended.shape[1]
    size, used = width // heads, 0
    scale = np.float32(size**-0.5)
    for window in range(len(starts)):
        start, length = starts[window], lengths[window]
        _clear(slopes, starts, window)
        block = max(SCORES_AT_ONCE // length, 16)
        for head in range(heads):
            column = head * size
            keys = _taken(projected, start, length, width + column, size, ONE)
            values = _taken(projected, start, length, 2 * width + column, size, ONE)
            for first in range(start, start + length, block):
                count = min(block, start + length - first)
                queries = _taken(projected, first, count, column, size, scale)
                odds, used = _room(kept, used, count, length)
                if not len(kept):
                    _weigh(queries, keys, odds)
                wanted = _divided(_taken(gradient, first, count, column, size, ONE), odds)
                of_scores = np.dot(wanted, values.T)
                for row in range(count):
                    usual, result = ZERO, attended[first + row, column:]
                    for n in range(size):
                        usual += wanted[row, n] * result[n]
                    for n in range(length):
                        of_scores[row, n] = odds[row, n] * (of_scores[row, n] - usual)
                _add(np.dot(of_scores, keys), slopes, first, column, scale)
                _add(np.dot(of_scores.T, queries), slopes, start, width + column, ONE)
                _add(np.dot(odds.T, wanted), slopes, start, 2 * width + column, ONE)


@compiled
def _room(kept: np.ndarray, used: int, rows: int, columns: int) -> tuple[np.ndarray, int]:
    if not len(kept):
        return np.empty((rows, columns), np.float32), 0
    return kept[used : used + rows * columns].reshape(rows, columns), used + rows * columns


@compiled
def _weigh(queries: np.ndarray, keys: np.ndarray, odds: np.ndarray) -> None:
    """A softmax, but for its division. Long loops are much faster than one for each row."""
    np.dot(queries, keys.T, odds)
    scores, extremes = odds.reshape(-1), np.int32(0)
    for n in range(len(scores)):
        extremes = np.int32(extremes + np.int32(abs(scores[n]) > _MODERATE))
    for row in range(len(odds) if extremes else 0):
        highest = odds[row, 0]
        for n in range(odds.shape[1]):
            highest = odds[row, n] if odds[row, n] > highest else highest
        for n in range(odds.shape[1]):
            odds[row, n] -= highest
    for n in range(len(scores)):
        scores[n] = exp(scores[n])


@compiled
def _divided(rows: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """In place, each by the sum of its odds."""
    totals = np.dot(odds, np.ones(odds.shape[1], np.float32))
    for row in range(len(rows)):
        for n in range(rows.shape[1]):
            rows[row, n] *= ONE / totals[row]
    return rows


@compiled
def _taken(
    source: np.ndarray, row: int, rows: int, column: int, columns: int, scale: np.float32
) -> np.ndarray:
    block = np.empty((rows, columns), np.float32)
    for r in range(rows):
        own = source[row + r, column : column + columns]
        for c in range(columns):
            block[r, c] = scale * own[c]
    return block


@compiled
def _add(block: np.ndarray, target: np.ndarray, row: int, column: int, scale: np.float32) -> None:
    for r in range(block.shape[0]):
        own = target[row + r, column:]
        for c in range(block.shape[1]):
            own[c] += scale * block[r, c]


@compiled
def _clear(steps: np.ndarray, starts: np.ndarray, window: int) -> None:
    """A window's, with its padding, just before they are added to and so still in the cache."""
    end = starts[window + 1] if window + 1 < len(starts) else len(steps)
    steps[starts[window] : end].reshape(-1)[:] = 0
