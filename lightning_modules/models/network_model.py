"""A network as a model. `lightning_modules.fit` trains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from datamodules.batching.batches import EncodedTracks
from encoders.encoder import Encoder
from encoders.notes import Notes
from encoders.registry import make_encoder
from lightning_modules.inference import predict_windows
from lightning_modules.models.model import Arrays
from lightning_modules.networks.network import Network
from lightning_modules.settings import RunSettings


@dataclass(frozen=True)
class NetworkModel:
    network: Network
    encoder: Encoder

    @property
    def parameter_count(self) -> int:
        return self.network.parameter_count

    def predict(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        encoded = EncodedTracks.encode(self.encoder, tracks, ["the track"] * len(tracks))
        return predict_windows(self.network, encoded, windows)

    def arrays(self) -> Arrays:
        return {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}

    @classmethod
    def load(cls, arrays: Arrays, settings: RunSettings, class_count: int) -> Self:
        encoder = make_encoder(settings)
        network = Network(encoder.spec, settings, class_count)
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return cls(network.eval(), encoder)
