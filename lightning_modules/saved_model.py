"""A trained model as one safetensors file: weights, and JSON that describes them. No pickle."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, Field

from datamodules.batching.batches import EncodedTracks
from datamodules.likeness.signatures import SIGNATURE, have_signatures
from datamodules.windows import cut_windows
from encoders.encoder import Encoder
from encoders.errors import InputError, naming
from encoders.notes import Notes
from encoders.registry import make_encoder
from encoders.settings import Settings
from lightning_modules.inference import predict_windows
from lightning_modules.networks.network import Network
from lightning_modules.settings import RunSettings

FORMAT_VERSION = 2
_METADATA_KEY = "groovetree"
_SEEN_KEY = "seen_tracks"
_SIGNATURES_KEY = "seen_signatures"  # from version 2 on


class _Versioned(BaseModel):
    version: int


class Description(Settings):
    version: int = FORMAT_VERSION
    settings: RunSettings
    classes: tuple[str, ...] = Field(min_length=2)
    trained_on: str
    metres: tuple[str, ...] = ()
    """Those of its training tracks. Empty if it may be given any."""
    notice: str = ""
    """A line that goes with every answer."""


@dataclass(frozen=True)
class SavedModel:
    network: Network
    description: Description
    seen_tracks: frozenset[int] = field(default_factory=frozenset)
    """The digests of the notes that it was trained or validated on."""
    seen_signatures: np.ndarray = field(default_factory=lambda: np.empty(0, SIGNATURE))
    """Of the same tracks, to know them in other forms."""

    @property
    def settings(self) -> RunSettings:
        return self.description.settings

    @property
    def classes(self) -> tuple[str, ...]:
        return self.description.classes

    @cached_property
    def encoder(self) -> Encoder:
        return make_encoder(self.settings)

    def predict_windows(self, tracks: Sequence[Notes]) -> tuple[np.ndarray, np.ndarray]:
        """The tracks' windows, and for each the probabilities of `classes`."""
        encoded = EncodedTracks.encode(self.encoder, tracks, ["the track"] * len(tracks))
        settings = self.settings
        windows = cut_windows(tracks, settings.bars, settings.hop, settings.every_bar)
        return windows, predict_windows(self.network, encoded, windows)

    def has_seen(self, tracks: Sequence[Notes]) -> list[bool]:
        """Whether it was trained or validated on each track, or on a copy of it."""
        signed = have_signatures(tracks, self.seen_signatures)
        return [
            is_signed or notes.digest in self.seen_tracks
            for notes, is_signed in zip(tracks, signed, strict=True)
        ]

    def save(self, path: Path) -> None:
        path.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        seen = torch.tensor(sorted(self.seen_tracks), dtype=torch.int64)
        signed = torch.from_numpy(self.seen_signatures.view(np.uint8).copy())
        about = self.description.model_copy(update={"version": FORMAT_VERSION})
        metadata = {_METADATA_KEY: about.model_dump_json()}
        tensors = self.network.state_dict() | {_SEEN_KEY: seen, _SIGNATURES_KEY: signed}
        return safetensors.torch.save(tensors, metadata)

    @classmethod
    def load(cls, path: Path) -> Self:
        with naming(path):
            try:
                with safetensors.safe_open(path, "pt") as file:
                    text = (file.metadata() or {})[_METADATA_KEY]
                if _Versioned.model_validate_json(text).version > FORMAT_VERSION:
                    raise InputError("saved by a newer groovetree; upgrade to open it")
                about = Description.model_validate_json(text)
                tensors = safetensors.torch.load_file(path)
                seen = frozenset(tensors.pop(_SEEN_KEY).tolist())
                signed = np.empty(0, SIGNATURE)
                if about.version > 1:
                    signed = tensors.pop(_SIGNATURES_KEY).numpy().view(SIGNATURE).reshape(-1)
                else:  # it answered, and was scored, without the bars that its hops left over
                    settings = about.settings.model_copy(update={"every_bar": False})
                    about = about.model_copy(update={"settings": settings})
                network = Network(
                    make_encoder(about.settings).spec, about.settings, len(about.classes)
                )
                network.load_state_dict(tensors)
                if not all(tensor.isfinite().all() for tensor in tensors.values()):
                    raise ValueError("a weight is not a number")
                return cls(network.eval(), about, seen, signed)
            except OSError:
                raise InputError("can't be read; give the path of a saved model") from None
            except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
                raise InputError("not a groovetree model, or a damaged one") from None
