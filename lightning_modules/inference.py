"""What a network says of windows. Always in float32, so that it does not depend on the machine."""

from collections.abc import Callable

import numpy as np
import torch

from datamodules.batching.batches import Batch, EncodedTracks
from lightning_modules.networks.network import Network

BATCH_STEPS = 8192
BATCH_SIZES = (16, 512)


def predict_windows(network: Network, tracks: EncodedTracks, windows: np.ndarray) -> np.ndarray:
    """The target's outputs, in the order of `windows`."""
    return network.target.outputs(_rows(network, network, tracks, windows))


def embed_windows(network: Network, tracks: EncodedTracks, windows: np.ndarray) -> np.ndarray:
    return _rows(network, network.vectors, tracks, windows)


def _rows(
    network: Network,
    compute: Callable[[Batch], torch.Tensor],
    tracks: EncodedTracks,
    windows: np.ndarray,
) -> np.ndarray:
    device, length = network.temperature.device, tracks.lengths(windows).mean()
    size = int(np.clip(BATCH_STEPS / length, *BATCH_SIZES))
    parts, order = [], []
    network.eval()
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        for batch in tracks.batches(windows, size, network.bucket_size(size, length)):
            parts.append(compute(batch.to(device)))
            order.append(batch.order)
    return torch.cat(parts).cpu()[torch.cat(order).argsort()].numpy()
