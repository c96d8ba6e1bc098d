"""Class probabilities of windows. Always in float32, so that they do not depend on the machine."""

import numpy as np
import torch

from datamodules.batching.batches import EncodedTracks
from lightning_modules.networks.network import Network

BATCH_STEPS = 8192
BATCH_SIZES = (16, 512)


def predict_windows(network: Network, tracks: EncodedTracks, windows: np.ndarray) -> np.ndarray:
    """(windows, classes), in the order of `windows`."""
    device = network.temperature.device
    probabilities = torch.empty(len(windows), network.class_count)
    length = tracks.lengths(windows).mean()
    size = int(np.clip(BATCH_STEPS / length, *BATCH_SIZES))
    bucket_size = network.bucket_size(size, length)
    network.eval()
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        for batch in tracks.batches(windows, size, bucket_size):
            probabilities[batch.order] = network(batch.to(device)).softmax(1).cpu()
    return probabilities.numpy()
