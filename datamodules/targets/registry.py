"""Every target, by its kind."""

from collections.abc import Sequence

from datamodules.targets.classes import Classes
from datamodules.targets.number import Number
from datamodules.targets.tags import Tags
from datamodules.targets.target import Target, TargetKind

TARGETS: dict[TargetKind, type[Target]] = {own.kind: own for own in (Classes, Number, Tags)}


def kind_of(cells: Sequence[str], column: str = "") -> TargetKind:
    """What a column of labels looks like."""
    if column == "tags" or Tags.suits(cells):
        return "tags"
    return "number" if Number.suits(cells) else "class"
