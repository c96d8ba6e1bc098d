"""From a bucket's steps to one vector per window."""

import torch
from torch import Tensor

from lightning_modules.settings import Pooling


def pooled_width(pooling: Pooling, width: int) -> int:
    return 2 * width if pooling in ("mean_max", "mean_deviation") else width


def pool(steps: Tensor, real: Tensor, pooling: Pooling, time: int) -> Tensor:
    """`steps` has the shape of `real`, then the features. Time runs along dimension `time`."""
    lengths = real.sum(time)
    if pooling in ("last", "ends"):
        return steps.movedim(time, 0)[lengths - 1, torch.arange(len(lengths), device=steps.device)]
    steps = steps * real[..., None]
    mean = steps.sum(time, dtype=torch.float32) / lengths[:, None]
    if pooling == "mean":
        return mean
    if pooling == "mean_deviation":
        variance = steps.float().square().sum(time) / lengths[:, None] - mean.square()
        return torch.cat([mean, (variance.relu() + 1e-5).sqrt()], 1)
    # Padding is zero by now. Flooring every window at zero keeps the padding from showing.
    return torch.cat([mean, steps.max(time).values.relu().float()], 1)
