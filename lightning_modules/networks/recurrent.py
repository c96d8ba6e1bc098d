"""Recurrent bodies. A backward direction starts at each window's own last step.

Packed sequences would do the same, but they leave torch's fused CPU kernel and are far slower.
"""

from typing import TYPE_CHECKING, Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from encoders.encoder import Spec
from lightning_modules.networks.cells import MultiplicativeLstmCell
from lightning_modules.networks.dropout import PooledDropout
from lightning_modules.networks.inputs import Inputs
from lightning_modules.networks.kernel_use import trains_in_cpu_float32, trains_on_a_cpu
from lightning_modules.networks.pooling import pool, pooled_width
from lightning_modules.settings import NetworkSettings

if TYPE_CHECKING:
    from lightning_modules.kernels.recurrence import Course


class Recurrent(nn.Module):
    cell: ClassVar[type[nn.Module]]
    bidirectional = False

    @staticmethod
    def bucket_size(batch_size: int, length: float) -> int:
        """How many windows to pad together: enough to keep each step's products efficient."""
        return 32 if batch_size >= 128 else 16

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
        if self._has_kernel(batch.values):
            return self._through_kernels(batch)
        x = self._steps(batch)
        buckets = zip(batch.grouped(x), batch.grouped(batch.real), strict=True)
        # On CUDA, autocast would run the cells in float16, where small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            return torch.cat(
                [self._read(x.transpose(0, 1).contiguous(), real.T) for x, real in buckets]
            )

    def _has_kernel(self, steps: Tensor) -> bool:
        return trains_on_a_cpu(self, steps)

    def _run(self, cell: Any, x: Tensor, tokens: Tensor | None, course: Course) -> Tensor:
        raise NotImplementedError

    def _steps(self, batch: Batch) -> Tensor:
        x = self.inputs(batch.values)
        return torch.cat([x, batch.positions], 1) if self.appends_paths else x

    def _through_kernels(self, batch: Batch) -> Tensor:
        from lightning_modules.kernels.recurrence import Course

        table = None if self.appends_paths else self.inputs.vocabulary
        x, tokens = (self._steps(batch), None) if table is None else (table, batch.values)
        ahead, back = Course.of(batch, backwards=False), Course.of(batch, backwards=True)
        for depth, cell in enumerate(self.forwards):
            x, tokens = (self.dropout(x), None) if depth else (x, tokens)
            states = [self._run(cell, x, tokens, ahead)]
            if self.bidirectional:
                if self.pooling == "last" and depth == len(self.forwards) - 1:
                    back = Course.of(batch, backwards=True, moments=1)  # all that is read of it
                    if tokens is None:
                        x, tokens = x[batch.last_steps], batch.window
                states.append(self._run(self.backwards[depth], x, tokens, back))
            if self.pooling in ("last", "ends") and depth == len(self.forwards) - 1:
                back_to = batch.last_steps - (batch.lengths - 1) * (self.pooling == "ends")
                ends = zip(states, (batch.last_steps, back_to), strict=False)
                return torch.cat([own.index_select(0, steps) for own, steps in ends], 1)
            x = torch.cat(states, 1) if self.bidirectional else states[0]
        buckets = zip(batch.grouped(x), batch.grouped(batch.real), strict=True)
        return torch.cat([pool(steps, real, self.pooling, time=1) for steps, real in buckets])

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

    def _has_kernel(self, steps: Tensor) -> bool:
        return trains_in_cpu_float32(self, steps)  # torch has one of its own for bfloat16

    def _run(self, cell: Any, x: Tensor, tokens: Tensor | None, course: Course) -> Tensor:
        from lightning_modules.kernels.recurrence import lstm

        inputs = F.linear(x, cell.weight_ih_l0, cell.bias_ih_l0 + cell.bias_hh_l0)
        return lstm(inputs, tokens, course, cell.weight_hh_l0)


class Gru(Recurrent):
    cell = nn.GRU

    def _run(self, cell: Any, x: Tensor, tokens: Tensor | None, course: Course) -> Tensor:
        from lightning_modules.kernels.recurrence import gru

        inputs = F.linear(x, cell.weight_ih_l0, cell.bias_ih_l0).float()
        return gru(inputs, tokens, course, cell.weight_hh_l0, cell.bias_hh_l0)


class MultiplicativeLstm(Recurrent):
    cell = MultiplicativeLstmCell

    def _run(self, cell: Any, x: Tensor, tokens: Tensor | None, course: Course) -> Tensor:
        from lightning_modules.kernels.recurrence import lstm

        weight, bias, to_gates = map(
            _in_torchs_order, (*cell.input_gates.parameters(), cell.factor_gates.weight)
        )
        weight = torch.cat([weight, cell.input_factor.weight])
        inputs = F.linear(x, weight, F.pad(bias, (0, len(weight) - len(bias)))).float()
        return lstm(inputs, tokens, course, to_gates, cell.state_factor.weight)


def _in_torchs_order(gates: Tensor) -> Tensor:
    write, keep, show, news = gates.chunk(4)
    return torch.cat([write, keep, news, show])
