"""What a grammar file may say."""

from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import Field, ValidationError, model_validator

from encoders.errors import UsageError, naming
from encoders.settings import Settings

BUILT_IN = Path(__file__).parents[1] / "grammars" / "default.yaml"
MAX_FILE_BYTES = 2**16
MAX_PARTS = 255

Rule = Annotated[int, Field(ge=2)]
Weight = Annotated[float, Field(ge=0)]
FlamWeight = Annotated[float, Field(ge=1)]  # the parser relies on no leaf costing under 1


class Split(Settings):
    rule: Rule
    into: str | Annotated[list[str], Field(min_length=1)]
    count: int = Field(1, ge=1, le=MAX_PARTS)
    weight: Weight

    @property
    def parts(self) -> list[str]:
        return ([self.into] if isinstance(self.into, str) else self.into) * self.count


class Segment(Settings):
    beats: float = Field(gt=0)
    """A split's parts share their parent's length in proportion to this."""
    flam: FlamWeight
    splits: list[Split] = Field(default_factory=list)


class OtherBars(Settings):
    """A bar that `metres` does not cover is split evenly into the first unit that fits."""

    rule: Rule
    weight: Weight
    flam: FlamWeight
    units: list[str] = Field(min_length=1)


class GrammarFile(Settings):
    version: Literal[1] = 1
    rule_count: int = Field(ge=3, le=200)
    metres: dict[Annotated[str, Field(pattern=r"^\d+/\d+$")], str]
    other_bars: OtherBars
    segments: dict[str, Segment]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        splits = [split for segment in self.segments.values() for split in segment.splits]
        if not all(2 <= len(split.parts) <= MAX_PARTS for split in splits):
            raise ValueError(f"a split needs 2 to {MAX_PARTS} parts")
        parts = [part for split in splits for part in split.parts]
        for name in [*self.metres.values(), *self.other_bars.units, *parts]:
            if name not in self.segments:
                raise ValueError(f"no segment is named '{name}'")
        if max([self.other_bars.rule, *(split.rule for split in splits)]) >= self.rule_count:
            raise ValueError("a rule's id is not below rule_count")
        return self


def parse_grammar(text: str | bytes) -> GrammarFile:
    try:
        return GrammarFile.model_validate(yaml.safe_load(text))
    except yaml.YAMLError, RecursionError:
        cause = "it is not valid YAML"
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        cause = f"{place}: {message}" if place else message
    raise UsageError(f"not a grammar ({cause}); start from a copy of {BUILT_IN}")


def read_grammar(path: Path) -> str:
    """The value of the `grammar` setting for a file. Comments and layout don't change it."""
    with naming(path):
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise UsageError(f"larger than the limit of {MAX_FILE_BYTES >> 10} kB")
            return parse_grammar(path.read_bytes()).model_dump_json(exclude_defaults=True)
        except OSError as error:
            raise UsageError(f"{error.strerror}; give the path of a grammar file") from None
