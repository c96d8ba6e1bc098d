"""What a corpus says about each of its files, before any is read."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import ConfigDict

from encoders.errors import InputError
from encoders.settings import Settings

NO_COLUMN = "none"
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "val", "valid", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_KEY_OR_CHORD = re.compile(r"[a-g][#b]?m?\d?|[ivx]{1,4}")


class Columns(Settings):
    """The columns of a label table, where their names don't say it. `none` ignores one."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str | None = None
    group: str | None = None
    split: str | None = None


@dataclass(frozen=True)
class Entry:
    file: str
    label: str
    split: str = ""
    group: str = ""
    source: str = ""


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    skipped: dict[str, str]
    """The reason for each file or row that can't be used."""
    remarks: tuple[str, ...]


def with_one_spelling(entries: Sequence[Entry]) -> list[Entry]:
    """Labels that differ only in case or spacing become the most common of them."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in entries:
        spellings[_plain(entry.label)][" ".join(entry.label.split())] += 1
    for plain, found in spellings.items():
        if len(found) > 1 and _KEY_OR_CHORD.fullmatch(plain):
            raise InputError(
                f"the labels {' and '.join(found)} differ only in case, which may or may not be "
                "meant; write them alike, or spell out major and minor"
            )
    best = {plain: max(sorted(found), key=found.__getitem__) for plain, found in spellings.items()}
    return [replace(entry, label=best[_plain(entry.label)]) for entry in entries]


def _plain(label: str) -> str:
    return re.sub(r"^(\d+)[.,]0$", r"\1", " ".join(label.casefold().split()))
