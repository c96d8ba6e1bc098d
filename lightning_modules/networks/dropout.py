"""Dropout that does not draw a new mask for every call, which on a CPU costs as much as a layer."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from datamodules.batching.batches import Batch

_SPARE = 2**20


class PooledDropout(nn.Module):
    """Each mask is a slice, at a random offset, of one long sequence of independent draws."""

    def __init__(self, probability: float) -> None:
        super().__init__()
        self.probability = probability
        self._pool = torch.empty(0)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or self.probability == 0:
            return x
        return x * self.mask(x)

    def mask(self, x: Tensor) -> Tensor:
        size, pool = x.numel(), self._pool
        if len(pool) < size + _SPARE or (pool.dtype, pool.device) != (x.dtype, x.device):
            kept = torch.rand(size + size // 4 + 2 * _SPARE, device=x.device) >= self.probability
            pool = self._pool = (kept / (1 - self.probability)).to(x.dtype)
        offset = int(torch.randint(len(pool) - size, ()))
        return pool[offset : offset + size].view(x.shape)


def drop_for_whole_windows(x: Tensor, batch: Batch, probability: float) -> Tensor:
    """A feature that is dropped is missing from all of a window's steps."""
    return x * F.dropout(x.new_ones(len(batch), x.shape[1]), probability).index_select(
        0, batch.window
    )
