"""A search's values as Optuna's distributions."""

from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tune.definition.schema import Study
from tune.definition.space import Range, number_type


def recorded(study: Study) -> dict[str, BaseDistribution]:
    """For the stored trials, which Optuna's own tools read. They hold the values themselves."""
    return {name: _distribution(name, values) for name, values in sorted(study.search.items())}


class SampledSpace:
    """Optuna has no ordered list, so the sampler picks a listed number by its rank."""

    def __init__(self, study: Study) -> None:
        searched: dict[str, Any] = study.search
        self._ranked = {
            name: sorted(set(values))
            for name, values in searched.items()
            if _is_ordered(name, values)
        }
        self.distributions = recorded(study) | {
            name: IntDistribution(0, len(values) - 1) for name, values in self._ranked.items()
        }

    def params(self, choice: dict[str, Any]) -> dict[str, Any]:
        return choice | {name: own.index(choice[name]) for name, own in self._ranked.items()}

    def choice(self, params: dict[str, Any]) -> dict[str, Any]:
        return {name: self._value(name, drawn) for name, drawn in params.items()}

    def _value(self, name: str, drawn: Any) -> Any:
        if name in self._ranked:
            return self._ranked[name][drawn]
        space = self.distributions[name]
        if not isinstance(space, FloatDistribution):
            return drawn
        # Few digits, so that the setting can be typed again as the report shows it.
        digits = 12 if space.step else 3
        return min(max(float(f"{drawn:.{digits}g}"), space.low), space.high)


def _is_ordered(name: str, values: Any) -> bool:
    is_list = isinstance(values, list)
    return bool(is_list and number_type(name) and all(type(v) in (int, float) for v in values))


def _distribution(name: str, values: Any) -> BaseDistribution:
    if _is_ordered(name, values):
        low, high, log, step = min(values), max(values), False, None
    elif isinstance(values, Range):
        low, high, log, step = values.low, values.high, values.log, values.step
    else:
        return CategoricalDistribution(values)
    if number_type(name) is int:
        return IntDistribution(int(low), int(high), log, int(step or 1))
    return FloatDistribution(low, high, log, step)
