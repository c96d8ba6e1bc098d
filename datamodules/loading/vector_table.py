"""Users' own vectors, one for each file: a table, or NumPy's `.npz` with the files as its keys."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from datamodules.loading.label_table import MAX_TABLE_BYTES, read_table
from datamodules.loading.table_listing import FILE_COLUMNS, FileFinder
from encoders.errors import InputError, naming
from encoders.notes import MAX_VECTOR_WIDTH, Notes

MAX_ARCHIVE_BYTES = 2**32


class VectorTable:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        with naming(path):
            try:
                is_archive = self.path.suffix.lower() == ".npz"
                rows = _of_archive(self.path) if is_archive else _of_table(self.path)
            except OSError as error:
                raise InputError(f"{error.strerror}; give a table or an .npz of vectors") from None
            self._vectors = _checked(rows)
        self._files = FileFinder(self._vectors)

    def attached(self, notes: Notes, file: str) -> Notes:
        found = self._files.find(file)
        if len(found) != 1:
            cause = f"{len(found)} vectors that may be" if found else "no vector"
            raise InputError(f"{self.path} has {cause} for it; give each file one, by its path")
        return replace(notes, vector=self._vectors[found[0]])


def _of_archive(path: Path) -> list[tuple[str, np.ndarray]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise InputError(f"it unpacks past the limit of {MAX_ARCHIVE_BYTES >> 30} GB")
        with np.load(path) as arrays:
            return [
                (name, np.atleast_1d(own.squeeze()).astype(float)) for name, own in arrays.items()
            ]
    except ValueError, AttributeError, EOFError, zipfile.BadZipFile:
        raise InputError(
            "it must hold numbers, as from numpy.savez(path, **{file: vector})"
        ) from None


def _of_table(path: Path) -> list[tuple[str, np.ndarray]]:
    with path.open("rb") as stream:
        table = read_table(stream.read(MAX_TABLE_BYTES + 1), FILE_COLUMNS, "0,1,2")
    file_column = next(name for name in FILE_COLUMNS if name in table.header)
    places = [n for n, name in enumerate(table.header) if name not in ("", file_column)]
    rows = []
    for (line, cells), file in zip(table.rows, table.column(file_column), strict=True):
        try:
            values = [cells[place].replace(",", ".") or "nan" for place in places]
            rows.append((file, np.array(values, float)))
        except ValueError, IndexError:
            raise InputError(
                f"line {line} must have a number in each column but the file's"
            ) from None
    return rows


def _checked(rows: list[tuple[str, np.ndarray]]) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    for file, vector in rows:
        if vector.shape != (rows[0][1].size,) or not 0 < vector.size <= MAX_VECTOR_WIDTH:
            raise InputError(
                f"the vector of {file} has the shape {vector.shape}; give each file one row of the "
                f"same length, up to {MAX_VECTOR_WIDTH:,}"
            )
        if np.isnan(vector).all() or (np.abs(vector) > np.finfo(np.float32).max).any():
            raise InputError(f"the vector of {file} is empty or infinite; correct it")
        single = vector.astype(np.float32)
        if not np.array_equal(vectors.setdefault(file, single), single, equal_nan=True):
            raise InputError(f"{file} has two different vectors; remove one")
    return vectors
