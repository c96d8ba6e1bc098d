"""Residual convolutions over three steps, twice as far apart in each layer."""

from typing import cast

import torch
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from encoders.encoder import Spec
from lightning_modules.networks.dropout import drop_for_whole_windows
from lightning_modules.networks.inputs import Inputs, scaled_tempo
from lightning_modules.networks.kernel_use import trains_in_cpu_float32
from lightning_modules.networks.pooling import pool, pooled_width
from lightning_modules.settings import NetworkSettings

INPUT_DEVIATION = 0.3  # inputs are sparse, so a column acts as an embedding
DILATIONS = (1, 2, 4, 8, 16, 32)


class Convolution(nn.Module):
    @staticmethod
    def bucket_size(batch_size: int, length: float) -> int:
        """How many windows to pad together. Short ones gain nothing from buckets."""
        return batch_size if length <= 32 else 16

    def __init__(self, spec: Spec, settings: NetworkSettings) -> None:
        super().__init__()
        width = settings.width
        self.pooling = settings.pooling
        self.dropout = settings.dropout
        self.output_width = pooled_width(self.pooling, width)
        self.inputs = Inputs(spec, settings)
        self.project = nn.Linear(self.inputs.width, width)
        if not spec.vocabulary:
            nn.init.normal_(self.project.weight, std=INPUT_DEVIATION)
        self.path = nn.Linear(spec.path_width, width, bias=False) if spec.path_width else None
        self.tempo = nn.Linear(1, width, bias=False) if settings.tempo else None
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(settings.layers))
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(settings.layers))

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, output_width)
        aparts = [DILATIONS[depth % len(DILATIONS)] for depth in range(len(self.layers))]
        reads_last_step = self.pooling in ("last", "ends")
        if reads_last_step:  # which depends on no more than these
            batch = batch.last(1 + sum(aparts))
        x = self._embed(batch)  # (steps, width)
        following = batch.lengths[batch.window] - 1 - batch.index
        for apart, norm, layer in zip(aparts, self.norms, self.layers, strict=True):
            here = norm(x).to(x.dtype)
            has_before, has_after = batch.index >= apart, following >= apart
            if trains_in_cpu_float32(self, x):
                from lightning_modules.kernels.dilation import convolve

                step = torch.arange(len(x))
                taps = [
                    (step - apart).where(has_before, -1),
                    step,
                    (step + apart).where(has_after, -1),
                ]
                x = convolve(x, here, cast(nn.Linear, layer), torch.stack(taps, 1)[batch.real])
            else:
                before = here.roll(apart, 0) * has_before[:, None]
                after = here.roll(-apart, 0) * has_after[:, None]
                x = x + layer(torch.cat([before, here, after], 1)).relu()
        if reads_last_step:
            return x[batch.last_steps]
        buckets = zip(batch.grouped(x), batch.grouped(batch.real), strict=True)
        return torch.cat([pool(steps, real, self.pooling, time=1) for steps, real in buckets])

    def _embed(self, batch: Batch) -> Tensor:
        x = self.inputs.through(self.project, batch.values)
        if self.path:
            x = x + self.path(batch.positions)
        if self.tempo:
            x = x + self.tempo(scaled_tempo(batch)[:, None]).index_select(0, batch.window)
        x = x.relu()
        if self.training and self.dropout:
            x = drop_for_whole_windows(x, batch, self.dropout)
        return x
