"""The multiplicative LSTM (Krause et al. 2017), which torch lacks. It is called like `nn.LSTM`."""

import torch
from torch import Tensor, nn


class MultiplicativeLstmCell(nn.Module):
    """An LSTM whose gates see `m = (A x) * (B h)` in place of the last state `h`."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.input_factor = nn.Linear(input_width, width, bias=False)
        self.state_factor = nn.Linear(width, width, bias=False)
        self.input_gates = nn.Linear(input_width, 4 * width)
        self.factor_gates = nn.Linear(width, 4 * width, bias=False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:  # (length, windows, input_width)
        factors, gates = self.input_factor(x).float(), self.input_gates(x).float()
        state = memory = torch.zeros_like(factors[0])
        width, states = state.shape[1], []
        to_factor, to_gates = self.state_factor.weight.T, self.factor_gates.weight.T
        # One step's products are too small to repay a conversion to bfloat16.
        with torch.autocast("cpu", enabled=False):
            for factor, gate in zip(factors.unbind(), gates.unbind(), strict=True):
                sums = torch.addmm(gate, factor * (state @ to_factor), to_gates)
                opens, news = sums.split([3 * width, width], 1)
                write, keep, show = opens.sigmoid().chunk(3, 1)
                memory = torch.addcmul(keep * memory, write, news.tanh())
                state = show * memory.tanh()
                states.append(state)
        return torch.stack(states), state
