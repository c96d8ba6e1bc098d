"""Our networks' bodies as they are usually written. Each maps (windows, length, features) alike."""

import torch
from torch import Tensor, nn

from encoders.encoder import Spec
from lightning_modules.networks.positions import positional_encoding
from lightning_modules.settings import RunSettings


class StockTransformer(nn.Module):
    def __init__(self, spec: Spec, settings: RunSettings, input_width: int) -> None:
        super().__init__()
        self.width = width = settings.width
        self.project = nn.Sequential(nn.Linear(input_width, width), nn.ReLU())
        self.position = positional_encoding(spec, width)
        layer = nn.TransformerEncoderLayer(
            width, settings.heads, settings.feedforward, settings.dropout, batch_first=True
        )
        self.encoder = nn.TransformerEncoder(layer, settings.layers)

    def forward(self, x: Tensor, positions: Tensor, padding: Tensor) -> Tensor:
        position = self.position(positions.flatten(0, 1)).unflatten(0, x.shape[:2])
        return self.encoder(self.project(x) + position, src_key_padding_mask=padding)


class StockRecurrent(nn.Module):
    """Not packed, which is torch's fast path."""

    def __init__(self, spec: Spec, settings: RunSettings, input_width: int) -> None:
        super().__init__()
        both_ways = settings.network == "lstm"
        self.width = settings.width * (1 + both_ways)
        self.layers = (nn.LSTM if both_ways else nn.GRU)(
            input_width + spec.path_width,
            settings.width,
            settings.layers,
            batch_first=True,
            dropout=settings.dropout,
            bidirectional=both_ways,
        )

    def forward(self, x: Tensor, positions: Tensor, padding: Tensor) -> Tensor:
        return self.layers(_with_paths(x, positions))[0]


class StockMultiplicativeLstm(nn.Module):
    """A cell, called once per step."""

    def __init__(self, spec: Spec, settings: RunSettings, input_width: int) -> None:
        super().__init__()
        self.width = width = settings.width
        widths = [input_width + spec.path_width] + [width] * (settings.layers - 1)
        self.input_factors = nn.ModuleList(nn.Linear(w, width, bias=False) for w in widths)
        self.state_factors = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in widths)
        self.cells = nn.ModuleList(nn.LSTMCell(w, width) for w in widths)

    def forward(self, x: Tensor, positions: Tensor, padding: Tensor) -> Tensor:
        x = _with_paths(x, positions)
        for of_input, of_state, cell in zip(
            self.input_factors, self.state_factors, self.cells, strict=True
        ):
            state = memory = x.new_zeros(len(x), self.width)
            states = []
            for step in x.unbind(1):
                state, memory = cell(step, (of_input(step) * of_state(state), memory))
                states.append(state)
            x = torch.stack(states, 1)
        return x


class StockConvolution(nn.Module):
    def __init__(self, spec: Spec, settings: RunSettings, input_width: int) -> None:
        super().__init__()
        self.width = width = settings.width
        self.project = nn.Linear(input_width + spec.path_width, width)
        self.dropout = nn.Dropout1d(settings.dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(settings.layers))
        self.layers = nn.ModuleList(
            nn.Conv1d(width, width, 3, padding="same", dilation=2**n)
            for n in range(settings.layers)
        )

    def forward(self, x: Tensor, positions: Tensor, padding: Tensor) -> Tensor:
        x = self.dropout(self.project(_with_paths(x, positions)).relu().mT).mT
        for norm, layer in zip(self.norms, self.layers, strict=True):
            x = x + layer(norm(x).masked_fill(padding[..., None], 0).mT).relu().mT
        return x


STOCK_BODIES = {
    "transformer": StockTransformer,
    "lstm": StockRecurrent,
    "gru": StockRecurrent,
    "mlstm": StockMultiplicativeLstm,
    "conv": StockConvolution,
}


def _with_paths(x: Tensor, positions: Tensor) -> Tensor:
    return torch.cat([x, positions], 2) if positions.dim() == 3 else x
