"""The files that a command is told to write. It replaces only what it wrote there itself."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from encoders.errors import InputError, UsageError

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
MIDI_SUFFIXES = (".mid", ".midi")
SCORE_SUFFIXES = (".musicxml", ".xml")


def check_output(
    path: Path | None, suffixes: tuple[str, ...], inputs: Iterable[Path], overwrite: bool
) -> None:
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{path}: this output's name must end in {', '.join(suffixes)}")
    with writing(path):
        if not path.exists():
            return
        if any(given.exists() and path.samefile(given) for given in inputs):
            raise UsageError(f"{path} is the input, which would be lost; name another file")
        if not overwrite and not _is_ours(path):
            raise UsageError(
                f"{path} exists and would be lost; name another file, or add --overwrite"
            )


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only when it is complete."""
    target = Path(os.path.realpath(path))
    with writing(path), tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        draft = Path(folder) / path.name
        yield draft
        draft.replace(target)
    with suppress(OSError):  # without a receipt, the next command asks for --overwrite
        _receipt(target).parent.mkdir(parents=True, exist_ok=True)
        _receipt(target).write_bytes(_digest(target))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; name a file you can write") from None


def _is_ours(path: Path) -> bool:
    receipt = _receipt(path.resolve())
    return receipt.is_file() and path.is_file() and receipt.read_bytes() == _digest(path)


def _receipt(path: Path) -> Path:
    from datamodules.cache import cache_folder  # --help needs no NumPy

    name = hashlib.sha256(bytes(path)).hexdigest()[:32]
    return cache_folder() / "written" / name


def _digest(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
