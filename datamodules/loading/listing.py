"""What a corpus says about each of its files, before any is read."""

from dataclasses import dataclass, field, replace

from pydantic import ConfigDict

from datamodules.loading.spellings import Spellings, find_spellings, spelling_remarks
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


def with_one_spelling(listing: Listing) -> Listing:
    """Each class under one name, with remarks on how its labels were read."""
    spellings = find_spellings([*(e.label for e in listing.labelled), *listing.skipped_labels])
    name_of = {label: name for name, written in spellings.items() for label in written}
    return replace(
        listing,
        labelled=[replace(listed, label=name_of[listed.label]) for listed in listing.labelled],
        remarks=(*listing.remarks, *spelling_remarks(spellings)),
        spellings=spellings,
    )
