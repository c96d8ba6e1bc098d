"""Output that several subcommands share."""

from collections.abc import Iterable
from pathlib import Path

from encoders.errors import InputError
from tune.plain_text import printable
from tune.terminal import note


def print_paths(written: Iterable[Path | InputError]) -> int:
    """Returns the exit status."""
    status = 0
    for result in written:
        if isinstance(result, InputError):
            note(f"error: {result}")
            status = 1
        else:
            print(printable(str(result)), flush=True)
    return status


def note_key(lines: list[str]) -> None:
    if lines:
        note(f"In the picture, {'; '.join(lines)}.")
