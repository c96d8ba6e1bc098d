"""Errors that are the user's to fix. Each message is one line: the cause, then the way out."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """A file, corpus or store can't be used."""

    exit_status = 1


class UsageError(InputError):
    """A command or a setting is wrong."""

    exit_status = 2


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file or track in front of any refusal raised inside."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}" if source else str(error)) from None
