"""Checks on the files that a command is told to write."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from encoders.errors import InputError, UsageError

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def check_picture(path: Path | None) -> None:
    if path and path.suffix.lower() not in PICTURE_SUFFIXES:
        raise UsageError(f"{path}: a picture's name must end in {', '.join(PICTURE_SUFFIXES)}")


def check_not_input(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.exists() and any(p.exists() and output.samefile(p) for p in inputs):
        raise UsageError(f"{output} is the input, which would be lost; name another file")


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; name a file you can write") from None
