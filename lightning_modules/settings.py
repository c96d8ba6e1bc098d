"""Settings of a model and of its training."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from datamodules.settings import DataSettings
from encoders.profiles.profile import PROFILES
from encoders.profiles.statistics import FAMILIES
from encoders.registry import ENCODERS
from encoders.settings import Settings
from lightning_modules.plugins import network_names

Pooling = Literal["last", "ends", "mean", "mean_max", "mean_deviation"]
ModelKind = Literal["network", "kernel", "linear", "trees", "blend"]


class NetworkSettings(Settings):
    network: str = "transformer"
    members: int = Field(1, ge=1, le=32)
    layers: int = Field(4, ge=1, le=32)
    width: int = Field(64, ge=2, le=2048)
    heads: int = Field(2, ge=1, le=64)
    feedforward: int = Field(32, ge=1, le=8192)
    dropout: float = Field(0.1, ge=0, lt=1)
    embedding: int = Field(64, ge=1, le=2048)
    input_dropout: float = Field(0.0, ge=0, lt=1)
    subtrees: int = Field(0, ge=0, le=32)
    pooling: Pooling = "last"
    head: Literal["stable", "paper", "dense"] = "stable"
    tempo: bool = True

    @field_validator("network")
    @classmethod
    def _network_is_known(cls, name: str) -> str:
        if name not in network_names():
            raise ValueError(f"use one of {', '.join(network_names())}, or add yours with --plugin")
        return name

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.network == "transformer" and self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of heads {self.heads}")
        return self


class TrainingSettings(Settings):
    steps: int = Field(1000, ge=1)
    learning_rate: float = Field(0.004, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    schedule: Literal["one_cycle", "epochs"] = "one_cycle"
    """`one_cycle` warms up and decays over the run; `epochs` is the paper's staircase."""
    decay_epochs: int = Field(50, ge=1)
    checks: int = Field(20, ge=1)
    """Validations in a `one_cycle` run. The `epochs` schedule validates after every epoch."""
    patience: int | None = Field(None, ge=1)
    """Stop after this many validations without a better score."""
    keep: Literal["best", "last"] = "best"
    calibrate: bool = False
    least_temperature: float = Field(0.7, gt=0, le=5)
    """With few or easy validation tracks the fit runs to an extreme, so it has this floor."""
    average_weights: bool = True
    precision: Literal["auto", "float32"] = "auto"


class RunSettings(TrainingSettings, NetworkSettings, DataSettings):
    """Everything that decides a training run, but for its seed and its corpus."""

    model: ModelKind = "network"

    @property
    def kind(self) -> str:
        """The network's name, or else the kind of model."""
        return self.network if self.model == "network" else self.model

    @field_validator("encoder")
    @classmethod
    def _encoder_is_known(cls, name: str) -> str:
        if name not in ENCODERS and name not in PROFILES:
            raise ValueError(
                f"use one of {', '.join([*ENCODERS, *PROFILES])}, or add yours with --plugin"
            )
        return name

    @field_validator("without")
    @classmethod
    def _family_is_known(cls, name: str) -> str:
        names = [family.__name__ for family in FAMILIES]
        if name and name not in names:
            raise ValueError(f"use one of {', '.join(names)}")
        return name

    @model_validator(mode="after")
    def _a_network_has_steps(self) -> Self:
        if self.model == "network" and self.encoder in PROFILES:
            raise ValueError(
                f"{self.encoder} has no steps for a network; set model to kernel, linear or trees"
            )
        if self.model == "network" and self.window == "track":
            raise ValueError("a network needs a window of bars or notes, not the whole track")
        return self
