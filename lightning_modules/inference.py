"""Class probabilities of windows. Always in float32, so that they do not depend on the machine."""

import numpy as np
import torch

from datamodules.batches import EncodedTracks
from lightning_modules.network import Network

BATCH_SIZE = 64


def predict_windows(network: Network, tracks: EncodedTracks, windows: np.ndarray) -> np.ndarray:
    """(windows, classes), in the order of `windows`."""
    device = network.classify.weight.device
    probabilities = torch.empty(len(windows), network.classify.out_features)
    group_size = network.body.group_size(BATCH_SIZE, tracks.lengths(windows).mean())
    network.eval()
    with torch.no_grad():
        for batch in tracks.batches(windows, BATCH_SIZE, group_size):
            probabilities[batch.order] = network(batch.to(device)).softmax(1).cpu()
    return probabilities.numpy()
