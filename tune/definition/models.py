"""A study's `models` and `sweep`, unfolded into the models that it trains."""

from dataclasses import dataclass
from typing import Any

from lightning_modules.settings import RunSettings
from tune.definition.schema import Study, changed, combinations

SIZES = {"layers", "width", "feedforward"}
YARDSTICKS = ("boosted trees", "majority class")


@dataclass(frozen=True)
class Variant:
    name: str
    series: str
    """The curve that it is a point of, if the study is a sweep."""
    settings: RunSettings


def sweep_axis(study: Study) -> str | None:
    """What F1 is plotted against. None where the models are not points along a curve."""
    if study.finalists:
        return None
    swept = {name for grid in study.grids for name, values in grid.items() if len(values) > 1}
    if "data_fraction" in swept:
        return "data_fraction"
    swept -= {"encoder", "network"}
    return "parameters" if swept and swept <= SIZES else None


def variants(study: Study, base: RunSettings) -> list[Variant]:
    by_fraction = sweep_axis(study) == "data_fraction"
    unfolded: dict[RunSettings, Variant] = {}
    for title, grid in zip(study.titles, study.grids, strict=True):
        for changes in combinations(grid):
            settings = changed(base, changes)
            swept = [name for name, values in grid.items() if len(values) > 1]
            swept = [name for name in swept if title or name not in ("encoder", "network")]
            along = ["data_fraction"] if by_fraction else swept
            apart = [] if title else _fixed_differences(study, base, settings)
            series = _name(title, settings, [name for name in apart + swept if name not in along])
            name = _name(
                title, settings, sorted(dict.fromkeys(apart + swept), key=along.__contains__)
            )
            unfolded.setdefault(settings, Variant(name, series, settings))
    return list(unfolded.values())


def yardstick_rows(study: Study, models: list[Variant]) -> dict[str, tuple[str, int]]:
    """Each yardstick at each number of bars that a model has, so that the windows are the same."""
    lengths = dict.fromkeys(model.settings.bars for model in models)
    return {
        f"{yardstick}, {bars} bars" if len(lengths) > 1 else yardstick: (yardstick, bars)
        for bars in lengths
        for yardstick in (YARDSTICKS if study.yardsticks else ())
    }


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


def _name(title: str, settings: RunSettings, names: list[str]) -> str:
    parts = [title or f"{settings.encoder} {settings.network}"]
    for name in dict.fromkeys(names):
        value = getattr(settings, name)
        if name == "data_fraction":
            parts.append(f"{100 * value:g}%")
        else:
            parts.append(f"by {value}" if name == "fraction_of" else f"{name} {value}")
    return ", ".join(parts)
