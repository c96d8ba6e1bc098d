"""A study's `models` and `sweep`, unfolded into the models that it trains, and their names."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from lightning_modules.settings import RunSettings
from tune.definition.schema import Study, changed, combinations

SIZES = {"layers", "width", "feedforward"}
TREES = "boosted trees"
"""One yardstick. The other is the target's plainest guess."""
_IN_TITLE = ("encoder", "network", "model")

SweepAxis = Literal["data_fraction", "parameters"]


@dataclass(frozen=True)
class StudyModel:
    """One line of a study's results, which one run per seed and fold scores."""

    title: str
    details: tuple[str, ...]
    """What tells it from other models of that title."""
    settings: RunSettings
    series: str = ""
    """The curve that it is a point of, if the study is a sweep."""
    suits: str = ""

    @property
    def has_seeds(self) -> bool:
        """Only a network differs from one run to the next."""
        return self.settings.model == "network"

    @property
    def name(self) -> str:
        return ", ".join([self.title, *self.details])


@dataclass(frozen=True)
class Yardstick(StudyModel):
    """It is scored beside the models, and not saved."""


def sweep_axis(study: Study) -> SweepAxis | None:
    """What a score is plotted against. None where the models are not points along a curve."""
    if study.finalists or study.is_contest:
        return None
    swept = {name for grid in study.grids for name, values in grid.items() if len(values) > 1}
    if "data_fraction" in swept:
        return "data_fraction"
    swept -= set(_IN_TITLE)
    return "parameters" if swept and swept <= SIZES else None


def study_models(study: Study, base: RunSettings) -> list[StudyModel]:
    by_fraction = sweep_axis(study) == "data_fraction"
    unfolded: dict[tuple[RunSettings, str], StudyModel] = {}
    for given_title, grid, suits in zip(study.titles, study.grids, study.suited, strict=True):
        for changes in combinations(grid):
            settings = changed(base, changes)
            swept = [name for name, values in grid.items() if len(values) > 1]
            swept = [name for name in swept if given_title or name not in _IN_TITLE]
            along = ["data_fraction"] if by_fraction else swept
            apart = [] if given_title else _fixed_differences(study, base, settings)
            differing = list(dict.fromkeys(apart + swept))
            fixed = [_detail(settings, name) for name in differing if name not in along]
            moving = [_detail(settings, name) for name in differing if name in along]
            title = given_title or f"{settings.encoder} {settings.kind}"
            series = ", ".join([title, *fixed])
            model = StudyModel(title, (*fixed, *moving), settings, series, suits)
            unfolded.setdefault((settings, suits), model)
    return list(unfolded.values())


def with_models(study: Study, models: list[StudyModel]) -> Study:
    """With each model written out under its name."""
    base = study.settings.model_dump()
    listed = [
        {key: value for key, value in model.settings.model_dump().items() if value != base[key]}
        | {"name": model.name}
        for model in models
    ]
    return study.model_copy(update={"models": listed, "sweep": {}})


def on_half_of_the_tracks(model: StudyModel) -> StudyModel:
    half = {"data_fraction": model.settings.data_fraction / 2, "fraction_of": "tracks"}
    details = (*model.details, "half of the tracks")
    return replace(model, details=details, settings=changed(model.settings, half))


def yardsticks(study: Study, models: list[StudyModel]) -> list[Yardstick]:
    """Each yardstick for each kind of window that a model has, with the tempo or without."""
    shared = ("window", "bars", "notes", "every_bar", "tempo")
    kinds = [
        RunSettings(
            encoder="statistics",
            model="trees",
            **model.settings.model_dump(include={*shared, "hop"}),
        )
        for model in models
    ]
    differing = [name for name in shared if len({getattr(kind, name) for kind in kinds}) > 1]
    return [
        Yardstick(
            title,
            tuple(f"{kind.bars} bars" if n == "bars" else _detail(kind, n) for n in differing),
            kind,
        )
        for kind in dict.fromkeys(kinds)
        for title in ((TREES, study.target.guess_name) if study.yardsticks else ())
    ]


def _fixed_differences(study: Study, base: RunSettings, settings: RunSettings) -> list[str]:
    """The settings that tell apart the study's `models` of this encoder and network."""

    def values(grid: dict[str, list[Any]], name: str) -> list[Any]:
        return grid.get(name, [getattr(base, name)])

    alike = [
        grid
        for title, grid in zip(study.titles, study.grids, strict=True)
        if not title and all(getattr(settings, name) in values(grid, name) for name in _IN_TITLE)
    ]
    names = dict.fromkeys(name for grid in alike for name in grid)
    return [
        name
        for name in names
        if name not in _IN_TITLE and len({str(values(g, name)) for g in alike}) > 1
    ]


def _detail(settings: RunSettings, name: str) -> str:
    value = getattr(settings, name)
    if name == "data_fraction":
        return f"{100 * value:g}%"
    return f"by {value}" if name == "fraction_of" else f"{name} {value}"
