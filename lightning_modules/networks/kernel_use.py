"""When a network trains through `lightning_modules.kernels`. Predicting never imports numba."""

import torch
from torch import Tensor, nn


def trains_on_a_cpu(module: nn.Module, steps: Tensor) -> bool:
    return module.training and steps.is_cpu


def trains_in_cpu_float32(module: nn.Module, steps: Tensor) -> bool:
    return trains_on_a_cpu(module, steps) and not torch.is_autocast_enabled("cpu")
