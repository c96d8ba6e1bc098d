"""The values that a search may give a setting: a list, or a range."""

from typing import Annotated, Any, Self, get_args

from pydantic import Discriminator, Field, Tag, model_validator

from encoders.settings import Settings
from lightning_modules.settings import RunSettings

Value = bool | int | float | str | None
Values = Annotated[list[Value], Field(min_length=1)]


class Range(Settings):
    low: float
    high: float
    log: bool = False
    step: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be under high")
        if self.log and (self.low <= 0 or self.step):
            raise ValueError("with log, low must be above 0, and there is no step")
        if self.step and round((self.high - self.low) / self.step, 6) % 1:
            raise ValueError("whole steps must lead from low to high")
        return self

    def __contains__(self, value: Any) -> bool:
        if value is None or not self.low <= value <= self.high:
            return False
        return not (self.step and round((value - self.low) / self.step, 6) % 1)


def _form(values: object) -> str:
    return "range" if isinstance(values, dict | Range) else "list"


Searched = Annotated[
    Annotated[Values, Tag("list")] | Annotated[Range, Tag("range")], Discriminator(_form)
]


def number_type(setting: str) -> type | None:
    """`int` or `float`, or None for a setting that is no number."""
    annotation = RunSettings.model_fields[setting].annotation
    return next(
        (kind for kind in (int, float) if kind in (annotation, *get_args(annotation))), None
    )


def landmarks(setting: str, values: list[Value] | Range) -> list[Value]:
    """A list's values, or a range's ends."""
    if not isinstance(values, Range):
        return values
    if (kind := number_type(setting)) is None:
        raise ValueError(f"{setting} is no number, so it has no range; list its values")
    if kind is int and any(number % 1 for number in (values.low, values.high, values.step or 1)):
        raise ValueError(f"{setting} is a whole number, so its range must be in whole numbers")
    return [kind(values.low), kind(values.high)]
