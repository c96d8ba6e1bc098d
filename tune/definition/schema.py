"""What a study file may say."""

import hashlib
import itertools
import json
import math
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from datamodules.loading.listing import Columns
from datamodules.splitting.folds import FOLD_COUNT
from datamodules.targets.registry import TARGETS
from datamodules.targets.target import Target
from encoders.settings import Settings
from lightning_modules.settings import RunSettings
from tune.definition.space import Searched, Value, Values, landmarks

MAX_COMBINATIONS = 100_000
MAX_MODELS = 2000
MAX_FOLDS = 20
MUSIC = ("drums", "pitched", "melodies")
SHARED_SETTINGS = {"instrument", "grammar", "hop"}
HEAT_SHARE = 0.25  # of a final run's steps

type Choices = dict[str, Values]


class Claim(Settings):
    """That one model beats another. Both are named as the table names them."""

    claim: str
    model: str
    beats: str


class Study(Settings):
    version: Literal[1] = 1
    name: str = Field(pattern=r"^\w[\w .-]{0,99}$")
    description: str = ""
    extend: str = ""
    """The study whose keys and settings this one starts from."""
    notice: str = ""
    """A line that its saved models give with every answer."""
    task: Literal["drums", "melodies"] = "drums"
    """Which demo it has, and whether Groove is its data by default."""
    columns: Columns = Columns()
    drum_map: str = ""
    keep_bars: bool = False
    vectors: str = ""
    """The file with the user's own vector for each track."""
    tries_plugins: bool = False
    """Whether the encoders and networks of plug-ins join `models`."""
    other_styles: bool = False
    """On Groove, also train on its other styles, as the class `other`. They are never scored."""
    settings: RunSettings = RunSettings()
    seeds: int = Field(5, ge=1, le=1000)

    models: list[dict[str, Value | Values | dict[Any, Any]]] = Field(default_factory=list)
    """Changes to `settings`, one set per model. A list of values is swept."""
    sweep: Choices = Field(default_factory=dict)
    """Values that every model is trained with, in all combinations."""
    folds: list[Literal["take", "drummer", "generator"]] = Field(default_factory=list)
    yardsticks: bool = True
    claims: list[Claim] = Field(default_factory=list)

    choose_on: Literal["validation", "folds"] = "validation"
    """`folds` makes `models` a contest: each is cross-validated, and then fitted to all folds."""
    cv: int = Field(0, ge=0, le=MAX_FOLDS)
    """So many new folds over all tracks, which leaves no test split."""
    blend: int = Field(0, ge=0, le=100)
    """How many of the first models a blend starts from."""
    train_on_all: bool = False
    score_test: bool = True

    finalists: int = Field(0, ge=0, le=100)
    """Of a race, how many models go on from a short heat. Of a blend, the most members."""
    minutes: float | None = Field(None, gt=0)
    """About how long to train in all, on two cores. `steps` then acts as an upper limit."""

    search: dict[str, Searched] = Field(default_factory=dict)
    trials: int = Field(0, ge=0, le=10_000)
    trial_steps: int | None = Field(None, ge=1)
    """A search trial's steps, where they should be fewer than a final run's."""
    parallel_trials: int = Field(4, ge=1)
    """A trial learns only from trials at least this many before it, so that many can run at once
    and the search still goes the same way with any number of workers."""

    @model_validator(mode="after")
    def _search_is_valid(self) -> Self:
        if self.trials and not self.search:
            raise ValueError("trials needs something to search; add `search`, or use --trials 0")
        # An unused search may clash with a setting made since, but must still be spelt right.
        changed(self.settings, {name: getattr(self.settings, name, None) for name in self.search})
        if _size(self.landmarks) > MAX_COMBINATIONS:
            raise ValueError(f"the search has over {MAX_COMBINATIONS:,} combinations; narrow it")
        for changes in combinations(self.landmarks) if self.trials else []:
            changed(self.settings, changes)
        return self

    @model_validator(mode="after")
    def _models_are_valid(self) -> Self:
        if self.trials and (self.models or self.sweep or self.finalists or self.minutes):
            raise ValueError(
                "a search tunes one model; remove `models`, `sweep` and any race, or use --trials 0"
            )
        if self.trials and self.is_contest:
            raise ValueError("a contest chooses among `models`, and has no search; use --trials 0")
        if any("settings" in model for model in self.models):
            raise ValueError("`models` is a list of changed settings, such as [{encoder: remi}]")
        if self.cv == 1:
            raise ValueError("cross-validation needs two folds or more")
        if not set(self.suited) <= {"", *MUSIC}:
            raise ValueError(f"a model's `suits` is one of {', '.join(MUSIC)}")
        if "" not in self.suited or (any(self.suited) and not self.is_contest):
            raise ValueError("`suits` needs `choose_on: folds`, and a model that is for any music")
        if sum(map(_size, self.grids)) > MAX_MODELS:
            raise ValueError(f"the study has over {MAX_MODELS:,} models; narrow it")
        for grid in self.grids:
            for changes in combinations(grid):
                if changed(self.settings, changes).model == "blend":
                    raise ValueError("a blend is made of the other models; ask with `blend: 2`")
        if len(named := list(filter(None, self.titles))) > len(set(named)):
            raise ValueError("two models have the same name; change one")
        if shared := SHARED_SETTINGS & set(self.search).union(*self.grids):
            raise ValueError(f"{min(shared)} is the same for all models; move it under `settings:`")
        return self

    @property
    def landmarks(self) -> Choices:
        """The search's listed values, and the ends of its ranges."""
        return {name: landmarks(name, values) for name, values in self.search.items()}

    @property
    def grids(self) -> list[dict[str, list[Any]]]:
        """For each of `models`, the values that each changed setting takes."""
        return [
            self.sweep
            | {
                key: value if isinstance(value, list) else [value]
                for key, value in model.items()
                if key not in ("name", "suits")
            }
            for model in self.models or [{}]
        ]

    @property
    def titles(self) -> list[str]:
        """For each of `models`, the name that it gives itself, if any."""
        return [str(model.get("name") or "") for model in self.models or [{}]]

    @property
    def suited(self) -> list[str]:
        """For each of `models`, the only kind of music that it is tried on, if any."""
        return [str(model.get("suits") or "") for model in self.models or [{}]]

    @property
    def target(self) -> type[Target]:
        """Once the study is adapted to its corpus."""
        return TARGETS[self.columns.target or "class"]

    @property
    def is_contest(self) -> bool:
        return bool(self.choose_on == "folds" or self.blend or self.trains_on_all)

    @property
    def is_race(self) -> bool:
        return bool(self.finalists) and not self.is_contest

    @property
    def trains_on_all(self) -> bool:
        return self.train_on_all or bool(self.cv)

    @property
    def scores_test(self) -> bool:
        return self.score_test and not self.cv

    @property
    def final_fits(self) -> int:
        """Of a contest's model. One that has seen the test split can't be scored on it."""
        return 1 + (self.trains_on_all and self.scores_test)

    @property
    def most_at_once(self) -> int:
        """More workers than this would have nothing to do."""
        models = sum(map(_size, self.grids))
        runs = models * self.seeds * (1 + FOLD_COUNT * len(self.folds))
        return max(min(self.trials, self.parallel_trials), runs)

    def trial_settings(self, choice: dict[str, Any]) -> RunSettings:
        steps = self.trial_steps or self.settings.steps
        return changed(self.settings, {"steps": steps, "every_bar": True} | choice)

    def identity(self, data_fingerprint: str, code: str) -> str:
        """Equal for commands whose runs belong together. More trials, seeds or folds extend."""
        extensible = {
            "description",
            "extend",
            "seeds",
            "trials",
            "folds",
            "yardsticks",
            "claims",
            "columns",
            "drum_map",
            "vectors",
            "tries_plugins",
        }
        if self.is_contest:  # its runs don't depend on each other, so a larger budget extends it
            extensible |= {"models", "sweep", "minutes"}
        return digest([self.model_dump(exclude=extensible), data_fingerprint, code])


def changed(settings: RunSettings, changes: dict[str, Any]) -> RunSettings:
    return RunSettings.model_validate(settings.model_dump() | changes)


def combinations(choices: dict[str, list[Value]]) -> list[dict[str, Value]]:
    products = itertools.product(*choices.values())
    return [dict(zip(choices, values, strict=True)) for values in products]


def _size(choices: Choices) -> int:
    return math.prod(map(len, choices.values()))


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
