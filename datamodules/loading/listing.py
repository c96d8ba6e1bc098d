"""What a corpus says about each of its files, before any is read."""

from dataclasses import dataclass, field, replace

from pydantic import ConfigDict

from datamodules.targets.registry import TARGETS
from datamodules.targets.spellings import Spellings
from datamodules.targets.target import TargetKind
from encoders.settings import Settings

NO_COLUMN = "none"
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "val", "valid", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class Columns(Settings):
    """The columns of a label table, where their names don't say it. `none` ignores one."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str | None = None
    group: str | None = None
    split: str | None = None
    target: TargetKind | None = None
    """What the labels are, where their looks should not decide it."""

    @property
    def named(self) -> list[str]:
        return [name for name in (self.label, self.group, self.split) if name is not None]


@dataclass(frozen=True)
class LabelledFile:
    file: str
    label: str
    split: str = ""
    group: str = ""
    source: str = ""
    fold: str = ""


@dataclass(frozen=True)
class Listing:
    labelled: list[LabelledFile]
    skipped: dict[str, str]
    """The reason for each file or row that can't be used."""
    remarks: tuple[str, ...]
    skipped_labels: tuple[str, ...] = ()
    """Those of rows whose file was not found."""
    spellings: Spellings = field(default_factory=dict)
    target: TargetKind = "class"
    label_name: str = "label"


def with_labels_read(listing: Listing) -> Listing:
    """Each label in one spelling, with remarks on how they were read."""
    cells = [*(listed.label for listed in listing.labelled), *listing.skipped_labels]
    reading = TARGETS[listing.target].read(cells)
    labelled, skipped = [], dict(listing.skipped)
    for listed, label in zip(listing.labelled, reading.labels, strict=False):
        if label is None:
            skipped[listed.file] = "it has no label"
        else:
            labelled.append(replace(listed, label=label))
    return replace(
        listing,
        labelled=labelled,
        skipped=skipped,
        remarks=(*listing.remarks, *reading.remarks),
        spellings=reading.spellings,
    )
