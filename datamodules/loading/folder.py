"""A folder or a zip, read alike and in place: nothing is unpacked, so nothing is written."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path
from typing import IO

from encoders.errors import InputError
from encoders.reading.reader import is_hidden, is_music

MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 2 * 2**30
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_UTF8_NAME = 0x800


@dataclass(frozen=True)
class Folder:
    names: frozenset[str]
    """Every file that is not hidden, by its path from the folder, with forward slashes."""
    _open: Callable[[str], IO[bytes]]

    def read(self, name: str, limit: int) -> bytes:
        """At most one byte more than `limit`."""
        if name not in self.names:
            raise InputError("no such file; restore it or remove its row")
        with _reading(), self._open(name) as stream:
            return stream.read(limit + 1)

    def without_wrapping(self) -> Folder:
        """The corpus itself, where this holds just one folder, as most zips do."""
        loose = [name for name in self.names if "/" not in name]
        inner = {name.partition("/")[0] for name in self.names if "/" in name}
        if len(inner) != 1 or any(is_music(n) or n.lower().endswith(TABLE_SUFFIXES) for n in loose):
            return self
        prefix = f"{inner.pop()}/"
        names = frozenset(name.removeprefix(prefix) for name in self.names if "/" in name)
        if not any("/" in name or name.lower().endswith(TABLE_SUFFIXES) for name in names):
            return self  # a single class
        return Folder(names, lambda name: self._open(prefix + name)).without_wrapping()


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    if path.is_dir():
        yield Folder(frozenset(list_files(path)), lambda name: (path / name).open("rb"))
    elif zipfile.is_zipfile(path):
        with _reading():
            archive = zipfile.ZipFile(path)
        with archive:
            members = _members(archive)
            yield Folder(frozenset(members), lambda name: archive.open(members[name]))
    else:
        cause = "neither a folder nor a zip" if path.exists() else "no such folder or zip"
        raise InputError(f"{cause}; give a folder or zip of music files")


def list_files(root: Path) -> list[str]:
    """Sorted, and without hidden files. Links are followed, but never in a circle."""
    names: list[str] = []
    root = root.resolve()  # or `rock/..` would make `rock` look like a way back up
    for parent, folders, files in os.walk(root, followlinks=True):
        here = Path(parent)
        above = {path.resolve() for path in (here, *here.parents)}
        folders[:] = [f for f in folders if not is_hidden(f) and (here / f).resolve() not in above]
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        names += [prefix + file for file in files if not is_hidden(file)]
        _check_count(len(names))
    return sorted(names)


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    files = [member for member in archive.infolist() if not member.is_dir()]
    _check_count(len(files))
    # Audio or pictures beside the music are never read, and so don't count.
    if sum(member.file_size for member in files if is_music(member.filename)) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"its music unpacks past the limit of {MAX_UNPACKED_BYTES >> 30} GB; use a part of it"
        )
    named = {_name(member): member for member in files}
    return {name: member for name, member in named.items() if not is_hidden(name)}


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"it has more than the limit of {MAX_FILES:,} files; use a part of it")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (OSError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError) as error:
        raise InputError(f"can't be read ({error}); copy or download it again") from None
