"""A study's `models` and `sweep`, unfolded into the models that it trains, and their names."""

from dataclasses import dataclass
from typing import Any, Literal

from lightning_modules.settings import RunSettings
from tune.definition.schema import Study, changed, combinations

SIZES = {"layers", "width", "feedforward"}
YARDSTICKS = ("boosted trees", "majority class")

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

    @property
    def name(self) -> str:
        return ", ".join([self.title, *self.details])


@dataclass(frozen=True)
class Yardstick(StudyModel):
    """It has no seeds, and of its settings only the windows and the tempo count."""


def sweep_axis(study: Study) -> SweepAxis | None:
    """What F1 is plotted against. None where the models are not points along a curve."""
    if study.finalists:
        return None
    swept = {name for grid in study.grids for name, values in grid.items() if len(values) > 1}
    if "data_fraction" in swept:
        return "data_fraction"
    swept -= {"encoder", "network"}
    return "parameters" if swept and swept <= SIZES else None


def study_models(study: Study, base: RunSettings) -> list[StudyModel]:
    by_fraction = sweep_axis(study) == "data_fraction"
    unfolded: dict[RunSettings, StudyModel] = {}
    for given_title, grid in zip(study.titles, study.grids, strict=True):
        for changes in combinations(grid):
            settings = changed(base, changes)
            swept = [name for name, values in grid.items() if len(values) > 1]
            swept = [name for name in swept if given_title or name not in ("encoder", "network")]
            along = ["data_fraction"] if by_fraction else swept
            apart = [] if given_title else _fixed_differences(study, base, settings)
            differing = list(dict.fromkeys(apart + swept))
            fixed = [_detail(settings, name) for name in differing if name not in along]
            moving = [_detail(settings, name) for name in differing if name in along]
            title = given_title or f"{settings.encoder} {settings.network}"
            model = StudyModel(title, (*fixed, *moving), settings, ", ".join([title, *fixed]))
            unfolded.setdefault(settings, model)
    return list(unfolded.values())


def yardsticks(study: Study, models: list[StudyModel]) -> list[Yardstick]:
    """Each yardstick for each kind of window that a model has, with the tempo or without."""
    kinds = [
        RunSettings(**model.settings.model_dump(include={"bars", "hop", "every_bar", "tempo"}))
        for model in models
    ]
    differing = [
        name
        for name in ("bars", "every_bar", "tempo")
        if len({getattr(kind, name) for kind in kinds}) > 1
    ]
    return [
        Yardstick(
            title,
            tuple(f"{kind.bars} bars" if n == "bars" else _detail(kind, n) for n in differing),
            kind,
        )
        for kind in dict.fromkeys(kinds)
        for title in (YARDSTICKS if study.yardsticks else ())
    ]


def _fixed_differences(study: Study, base: RunSettings, settings: RunSettings) -> list[str]:
    """The settings that tell apart the study's `models` of this encoder and network."""

    def values(grid: dict[str, list[Any]], name: str) -> list[Any]:
        return grid.get(name, [getattr(base, name)])

    alike = [
        grid
        for title, grid in zip(study.titles, study.grids, strict=True)
        if not title
        and settings.encoder in values(grid, "encoder")
        and settings.network in values(grid, "network")
    ]
    names = dict.fromkeys(name for grid in alike for name in grid)
    return [
        name
        for name in names
        if name not in ("encoder", "network") and len({str(values(g, name)) for g in alike}) > 1
    ]


def _detail(settings: RunSettings, name: str) -> str:
    value = getattr(settings, name)
    if name == "data_fraction":
        return f"{100 * value:g}%"
    return f"by {value}" if name == "fraction_of" else f"{name} {value}"
