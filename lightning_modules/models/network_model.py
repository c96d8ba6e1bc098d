"""A network as a model. `lightning_modules.fit` trains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from datamodules.batching.batches import EncodedTracks
from datamodules.targets.target import Target
from encoders.encoder import Encoder
from encoders.notes import Notes
from encoders.registry import make_encoder
from lightning_modules.inference import embed_windows, predict_windows
from lightning_modules.models.model import Arrays
from lightning_modules.networks.network import Network
from lightning_modules.settings import RunSettings

_LEARNT = "encoder/"


@dataclass(frozen=True)
class NetworkModel:
    network: Network
    encoder: Encoder

    @property
    def parameter_count(self) -> int:
        return self.network.parameter_count

    def predict(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        return predict_windows(self.network, self._encoded(tracks), windows)

    def embed(self, tracks: Sequence[Notes], windows: np.ndarray) -> np.ndarray:
        return embed_windows(self.network, self._encoded(tracks), windows)

    def arrays(self) -> Arrays:
        weights = {name: own.cpu().numpy() for name, own in self.network.state_dict().items()}
        return weights | {_LEARNT + name: own for name, own in self.encoder.learnt.items()}

    @classmethod
    def load(cls, arrays: Arrays, settings: RunSettings, target: Target) -> Self:
        learnt = {n.removeprefix(_LEARNT): a for n, a in arrays.items() if n.startswith(_LEARNT)}
        encoder = make_encoder(settings, learnt)
        network = Network(encoder.spec, settings, target)
        network.load_state_dict(
            {name: torch.tensor(a) for name, a in arrays.items() if not name.startswith(_LEARNT)}
        )
        return cls(network.eval(), encoder)

    def _encoded(self, tracks: Sequence[Notes]) -> EncodedTracks:
        return EncodedTracks.encode(self.encoder, tracks, ["the track"] * len(tracks))
