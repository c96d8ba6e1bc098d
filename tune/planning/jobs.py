"""A job is one training run that a study needs. Each attempt at it is an Optuna trial."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from datamodules.corpus import Fold
from lightning_modules.settings import RunSettings
from tune.definition.models import TREES
from tune.definition.schema import digest

Phase = Literal["search", "final", "fold", "yardstick"]
PHASES: tuple[Phase, ...] = get_args(Phase)

MODEL_FILE = "model.safetensors"
WINDOW_SETTINGS = {"window", "bars", "notes", "tempo"}
"""All that is said of a yardstick."""
MEMBERS_TAG = "members"

# These folds are always trained and scored on four bars, so that all studies can be compared.
FOLD_BARS = {"take": 4, "drummer": 4}
HELD_OUT = "held_out"

# The one failure that depends on the machine, and so is tried again by the next command.
OUT_OF_MEMORY = "out of memory, or killed twice; lower batch_size or --jobs"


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
    fold: Fold | None = None
    yardstick: str = ""
    """Its name, if this is one."""
    model: str = ""
    """The name of the model that it scores."""
    folds: tuple[Fold, ...] = ()
    """If set, the one run is cross-validated on these. A contest's then trains on all of them."""
    members: dict[str, str] = field(default_factory=dict)
    """For a blend, the run of each model that it may take."""

    @property
    def only_guesses(self) -> bool:
        return self.yardstick not in ("", TREES)


@dataclass(frozen=True)
class Outcome:
    """How a job ended."""

    state: Literal["complete", "pruned", "failed"]
    run_id: str
    score: float | None = None
    """On the validation split, or on held-out tracks."""
    curve: tuple[float, ...] = ()
    """The score at each validation; or a search trial's after each fold, over its folds so far."""
    reason: str = ""


@dataclass
class Standing:
    """The ledger at one moment. Each mapping is by job key."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)
    deaths: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Attempts that never ended, by job key and by the command that made them."""


def settings_key(settings: RunSettings) -> str:
    """All of the data is the same run whether it is counted in windows or in tracks."""
    unused = {"fraction_of"} if settings.data_fraction == 1 else set()
    return digest(settings.model_dump(exclude=unused))
