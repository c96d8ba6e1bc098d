"""A job is one training run that a study needs. Each attempt at it is an Optuna trial."""

from dataclasses import dataclass, field
from typing import Any, Literal

from lightning_modules.settings import RunSettings
from tune.config import digest

Phase = Literal["search", "final"]
PHASES: tuple[Phase, ...] = ("search", "final")

MODEL_FILE = "model.safetensors"


@dataclass(frozen=True)
class Job:
    phase: Phase
    key: str
    """The same whenever the same run is meant, so that a later command finds it done."""
    name: str
    settings: RunSettings
    seed: int
    choice: dict[str, Any] = field(default_factory=dict)
    """What a search trial chose."""


@dataclass(frozen=True)
class Outcome:
    """How a job ended."""

    state: Literal["complete", "pruned", "failed"]
    run_id: str
    validation_f1: float | None = None
    curve: tuple[float, ...] = ()
    reason: str = ""


def settings_key(settings: RunSettings) -> str:
    return digest(settings.model_dump(exclude_defaults=True))
