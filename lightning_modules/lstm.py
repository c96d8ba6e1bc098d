"""A bidirectional LSTM whose backward direction starts at each window's own last step.

Packed sequences would do the same, but they leave torch's fused CPU kernel and are far slower.
"""

import torch
from torch import Tensor, nn

from datamodules.batches import Batch
from encoders.encoder import Spec
from lightning_modules.dropout import PooledDropout
from lightning_modules.inputs import embedding
from lightning_modules.settings import NetworkSettings


class BiLstm(nn.Module):
    @staticmethod
    def group_size(batch_size: int, length: float) -> int:
        """How many windows to pad together: enough to keep each step's products efficient."""
        return 32 if batch_size >= 128 else 16

    def __init__(self, spec: Spec, settings: NetworkSettings) -> None:
        super().__init__()
        self.output_width, self.pooling = 2 * settings.width, settings.pooling
        self.appends_paths = spec.position == "path"
        self.embed, input_width = embedding(spec)
        widths = [input_width + spec.path_width] + [self.output_width] * (settings.layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(width, settings.width) for width in widths)
        self.backwards = nn.ModuleList(nn.LSTM(width, settings.width) for width in widths)
        self.dropout = PooledDropout(settings.dropout)

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, 2 * width)
        x = self.embed(batch.values)
        x = torch.cat([x, batch.positions], 1) if self.appends_paths else x
        groups = zip(batch.grouped(x), batch.grouped(batch.real), strict=True)
        return torch.cat([self._read(x.transpose(0, 1).contiguous(), real.T) for x, real in groups])

    def _read(self, x: Tensor, real: Tensor) -> Tensor:  # (length, windows, width)
        length, windows = real.shape
        lengths, window = real.sum(0), torch.arange(windows, device=x.device)
        step = torch.arange(length, device=x.device)[:, None]
        mirrored = (torch.where(real, lengths - 1 - step, step) * windows + window).flatten()

        def reverse(steps: Tensor) -> Tensor:  # padding stays at the end
            return steps.flatten(0, 1).index_select(0, mirrored).view(steps.shape)

        for depth, (ahead, back) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            x = self.dropout(x) if depth else x
            x = torch.cat([ahead(x)[0], reverse(back(reverse(x))[0])], 2)
        if self.pooling == "last":
            return x[lengths - 1, window]
        return (x * real[..., None]).sum(0, dtype=torch.float32) / lengths[:, None]
