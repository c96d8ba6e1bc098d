"""A folder or a zip, read alike and in place: nothing is unpacked."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from encoders.errors import InputError

Folder = Path | zipfile.Path


@contextmanager
def folder_holding(marker: str, path: Path) -> Iterator[Folder]:
    """The folder that has the file `marker`: `path` itself, or one just inside it."""
    if path.is_dir():
        yield _find(marker, path)
    elif zipfile.is_zipfile(path):
        with _reading(), zipfile.ZipFile(path) as archive:
            yield _find(marker, zipfile.Path(archive))
    else:
        cause = "neither a folder nor a zip" if path.exists() else "no such folder or zip"
        raise InputError(f"{cause}; point --data at the folder or zip that holds {marker}")


@contextmanager
def open_file(folder: Folder, name: str) -> Iterator[IO[bytes]]:
    if name.startswith("/") or ".." in name.split("/"):
        raise InputError("it is outside the corpus; give its path from the corpus's folder")
    with _reading():
        if not (folder / name).is_file():
            raise InputError("no such file; restore it or remove its row")
        with (folder / name).open("rb") as stream:
            yield stream


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"can't be read ({error}); copy or download it again") from None


def _find(marker: str, root: Folder) -> Folder:
    if (root / marker).is_file():
        return root
    with _reading():
        inner = [child for child in root.iterdir() if (child / marker).is_file()]
    if len(inner) != 1:
        raise InputError(f"it has no {marker}; point --data at the folder or zip that holds it")
    return inner[0]
