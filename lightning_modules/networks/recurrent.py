"""Recurrent bodies. A backward direction starts at each window's own last step.

Packed sequences would do the same, but they leave torch's fused CPU kernel and are far slower.
"""

from typing import ClassVar

import torch
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from encoders.encoder import Spec
from lightning_modules.networks.cells import MultiplicativeLstmCell
from lightning_modules.networks.dropout import PooledDropout
from lightning_modules.networks.inputs import Inputs
from lightning_modules.networks.pooling import pool, pooled_width
from lightning_modules.settings import NetworkSettings


class Recurrent(nn.Module):
    cell: ClassVar[type[nn.Module]]
    bidirectional = False

    @staticmethod
    def bucket_size(batch_size: int, length: float) -> int:
        """How many windows to pad together. Without a fused kernel, each bucket is another loop."""
        return batch_size

    def __init__(self, spec: Spec, settings: NetworkSettings) -> None:
        super().__init__()
        state_width = (1 + self.bidirectional) * settings.width
        self.pooling = settings.pooling
        self.output_width = pooled_width(self.pooling, state_width)
        self.appends_paths = spec.position == "path"
        self.inputs = Inputs(spec, settings)
        widths = [self.inputs.width + spec.path_width] + [state_width] * (settings.layers - 1)
        cell = self.cell
        self.forwards = nn.ModuleList(cell(width, settings.width) for width in widths)
        self.backwards = nn.ModuleList(cell(w, settings.width) for w in widths * self.bidirectional)
        self.dropout = PooledDropout(settings.dropout)

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, output_width)
        x = self.inputs(batch.values)
        x = torch.cat([x, batch.positions], 1) if self.appends_paths else x
        buckets = zip(batch.grouped(x), batch.grouped(batch.real), strict=True)
        # On CUDA, autocast would run the cells in float16, where small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            return torch.cat(
                [self._read(x.transpose(0, 1).contiguous(), real.T) for x, real in buckets]
            )

    def _read(self, x: Tensor, real: Tensor) -> Tensor:  # (length, windows, width)
        length, windows = real.shape
        lengths, window = real.sum(0), torch.arange(windows, device=x.device)
        step = torch.arange(length, device=x.device)[:, None]
        mirrored = (torch.where(real, lengths - 1 - step, step) * windows + window).flatten()

        def reverse(steps: Tensor) -> Tensor:  # padding stays at the end
            return steps.flatten(0, 1).index_select(0, mirrored).view(steps.shape)

        for depth, ahead in enumerate(self.forwards):
            x = self.dropout(x) if depth else x
            states = [ahead(x)[0]]
            if self.bidirectional:
                back = self.backwards[depth](reverse(x))[0]
                # Left reversed, its last step is where the backward direction ends.
                at_its_end = self.pooling == "ends" and depth == len(self.forwards) - 1
                states.append(back if at_its_end else reverse(back))
            x = torch.cat(states, 2)
        return pool(x, real, self.pooling, time=0)


class BiLstm(Recurrent):
    cell, bidirectional = nn.LSTM, True

    @staticmethod
    def bucket_size(batch_size: int, length: float) -> int:
        """Enough to keep each step's products efficient."""
        return 32 if batch_size >= 128 else 16


class Gru(Recurrent):
    cell = nn.GRU


class MultiplicativeLstm(Recurrent):
    cell = MultiplicativeLstmCell
