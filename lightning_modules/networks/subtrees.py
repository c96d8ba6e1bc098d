"""Pooling along a rhythmic tree: the nodes of each subtree, such as a beat's, become one step."""

import torch
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from encoders.encoder import Spec
from lightning_modules.networks.dropout import drop_for_whole_windows
from lightning_modules.networks.inputs import Inputs, scaled_tempo
from lightning_modules.settings import NetworkSettings

NODE_DEVIATION, PLACE_DEVIATION = 0.5, 0.4


def pools_subtrees(spec: Spec, settings: NetworkSettings) -> bool:
    return bool(settings.subtrees) and spec.position == "path"


class Subtrees(nn.Module):
    """Each node is multiplied by a vector for its place, so that a sum keeps what was hit when."""

    def __init__(self, spec: Spec, settings: NetworkSettings) -> None:
        super().__init__()
        width = settings.width
        self.levels = (spec.path_width - spec.place_width) // 2
        self.level = settings.subtrees
        self.dropout = settings.dropout
        self.inputs = Inputs(spec, settings)
        self.node = nn.Linear(spec.width, width)
        self.place = nn.Linear(spec.place_width or spec.path_width, width)
        self.position = nn.Linear(spec.path_width, width)
        self.tempo = nn.Linear(1, width, bias=False) if settings.tempo else None
        nn.init.normal_(self.node.weight, std=NODE_DEVIATION)
        if spec.place_width:
            nn.init.normal_(self.place.weight, std=PLACE_DEVIATION)

    def forward(self, batch: Batch) -> tuple[Tensor, Batch]:
        """(steps, width), and the batch that says how these steps lie."""
        starts = self._starts(batch)
        number = starts.cumsum(0) - 1
        number = number - (number[batch.last_steps - batch.lengths + 1])[batch.window]
        lengths = number[batch.last_steps] + 1
        pooled = batch.in_one_bucket(lengths, *torch.stack(lengths.aminmax()).tolist())
        step = batch.window * pooled.buckets[0][1] + number

        def summed(nodes: Tensor) -> Tensor:
            sums = batch.values.new_zeros(len(pooled.real), nodes.shape[1])
            return sums.index_add_(0, step, nodes.float())

        place = self.place(batch.positions[:, -self.place.in_features :])
        x = summed(self.node(self.inputs(batch.values)) * place * batch.real[:, None])
        x = x + self.position(summed(batch.positions * starts[:, None]))
        if self.tempo:
            x = x + self.tempo(scaled_tempo(batch)[:, None])[pooled.window]
        x = x.relu()
        if self.training and self.dropout:
            x = drop_for_whole_windows(x, pooled, self.dropout)
        return x.to(place.dtype), pooled

    def _starts(self, batch: Batch) -> Tensor:
        """Where a subtree starts. A node above the level goes with its first descendants."""
        children = batch.positions[:, : self.levels]
        level = (children > 0).sum(1) - 1
        is_first_child = children.gather(1, level[:, None])[:, 0] == 1
        return batch.real & ((batch.index == 0) | ((level <= self.level) & ~is_first_child))
