"""A trained model as one safetensors file: weights, and JSON that describes them. No pickle."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors
import safetensors.torch

from datamodules.batches import EncodedTracks
from datamodules.windows import cut_windows
from encoders.errors import InputError
from encoders.notes import Notes
from encoders.registry import make_encoder
from lightning_modules.inference import predict_windows
from lightning_modules.network import Network
from lightning_modules.settings import RunSettings

FORMAT_VERSION = 1
_METADATA_KEY = "groovetree"


@dataclass(frozen=True)
class SavedModel:
    network: Network
    settings: RunSettings
    classes: tuple[str, ...]
    trained_on: str

    def predict_windows(self, notes: Notes) -> np.ndarray:
        """The probabilities of `classes`, for each of a track's windows."""
        track = EncodedTracks(make_encoder(self.settings), [notes], ["the track"])
        return predict_windows(self.network, track, cut_windows([notes], self.settings.bars))

    def save(self, path: Path) -> None:
        description = {
            "version": FORMAT_VERSION,
            "settings": self.settings.model_dump(),
            "classes": self.classes,
            "trained_on": self.trained_on,
        }
        metadata = {_METADATA_KEY: json.dumps(description)}
        path.write_bytes(safetensors.torch.save(self.network.state_dict(), metadata))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safetensors.safe_open(path, "pt") as file:
                description = json.loads((file.metadata() or {})[_METADATA_KEY])
            if description["version"] > FORMAT_VERSION:
                raise InputError(f"{path}: saved by a newer groovetree; upgrade to open it")
            settings = RunSettings.model_validate(description["settings"])
            classes = tuple(description["classes"])
            network = Network(make_encoder(settings).spec, settings, len(classes))
            network.load_state_dict(safetensors.torch.load_file(path))
            return cls(network.eval(), settings, classes, description["trained_on"])
        except OSError:
            raise InputError(f"{path}: can't be read; give the path of a saved model") from None
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
            raise InputError(f"{path}: not a groovetree model, or a damaged one") from None
