"""The files of a folder that are most like one file. Their vectors are cached by their content."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import batched
from os import PathLike
from pathlib import Path

import joblib
import numpy as np

import encoders
from datamodules.loading.folder import Folder, open_folder
from datamodules.loading.notes_cache import cache_folder, content_key
from encoders.errors import InputError, naming
from encoders.profiles.hearing import unit_rows
from encoders.reading.reader import MAX_FILE_BYTES, is_music, is_musicxml, parse_notes
from groovetree.describing.embedding import Embedder
from groovetree.inputs import Source

FILES_PER_PROCESS = 300
FILES_AT_ONCE = 50
ROWS_AT_ONCE = 1024
FEW_FILES = 10  # whose mean says more about each of them than about what they share


def most_similar(
    source: Source,
    among: Path,
    embedder: Embedder,
    track: str | int | None = None,
    tell: Callable[[str], None] = lambda text: None,
) -> tuple[dict[str, float], dict[str, str]]:
    """Each other file's similarity, from the highest; and why some files are left out."""
    query = unit_rows(embedder.of_source(source, track))
    with naming(among), open_folder(among) as folder:
        names = sorted(filter(is_music, folder.names))
        index = _Index(among, embedder, len(query))
        row_of, skipped = index.update(folder, names, tell)
        if not row_of:
            example = next((f" ({name}: {why})" for name, why in skipped.items()), "")
            raise InputError(f"it has no MIDI or MusicXML file that can be read{example}")
    cosines = _centred_cosines(query, index.rows["vector"])
    found = {str(among / name): float(cosines[row]) for name, row in row_of.items()}
    if isinstance(source, str | PathLike):
        for file in [file for file, cosine in found.items() if cosine > 0.99]:
            if among.is_dir() and Path(file).samefile(source):
                del found[file]
    return dict(sorted(found.items(), key=lambda pair: -pair[1])), skipped


def _centred_cosines(query: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """What all of the files have in common says nothing, so their mean is taken off."""

    def blocks() -> Iterator[np.ndarray]:
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            yield vectors[start : start + ROWS_AT_ONCE].astype(np.float32)

    centre = sum(block.sum(0) for block in blocks()) / np.float32(len(vectors) + FEW_FILES)
    direction = unit_rows(query - centre)
    cosines = [unit_rows(block - centre) @ direction for block in blocks()]
    return np.concatenate(cosines).astype(float).clip(-1, 1).round(4)


class _Index:
    """A folder's vectors as one array on disk."""

    def __init__(self, among: Path, embedder: Embedder, width: int) -> None:
        self.embedder = embedder
        model = embedder.model.to_bytes() if embedder.model else b""
        about = embedder.instrument.encode() + model
        self._salt = hashlib.sha256(about + _code_digest(bool(model))).digest()
        self._path = (
            cache_folder() / "vectors" / f"{content_key(bytes(among.resolve()) + about)}.npy"
        )
        self.rows = np.empty(0, [("key", "S32"), ("vector", np.float16, width)])
        with suppress(OSError, ValueError, EOFError):
            if (stored := np.load(self._path, "r")).dtype == self.rows.dtype:
                self.rows = stored

    def update(
        self, folder: Folder, names: list[str], tell: Callable[[str], None]
    ) -> tuple[dict[str, int], dict[str, str]]:
        """Each file's row, and the reason for those that have none."""
        keys, skipped = {}, {}
        for name in names:
            try:
                content = folder.read(name, MAX_FILE_BYTES)
                keys[name] = content_key(self._salt + bytes([is_musicxml(name)]) + content).encode()
            except InputError as error:
                skipped[name] = str(error)
        is_wanted = np.isin(self.rows["key"], np.array(list(keys.values()), "S32"))
        known = set(self.rows["key"].tolist())
        missing = {key: name for name, key in keys.items() if key not in known}
        if len(missing) > FILES_PER_PROCESS:
            tell(f"Reading {len(missing):,} files. The next search here will be quick.")
        added, reasons = [], {}
        try:
            for key, found in zip(missing, self._embed(folder, [*missing.values()]), strict=True):
                if isinstance(found, str):
                    reasons[key] = found
                else:
                    added.append(np.array([(key, found)], self.rows.dtype))
        finally:  # an interrupted search keeps what it has read
            if added or not is_wanted.all():
                self.rows = np.concatenate([self.rows[is_wanted], *added])
                self._save()
        row = {key: number for number, key in enumerate(self.rows["key"].tolist())}
        skipped |= {name: reasons[key] for name, key in keys.items() if key in reasons}
        return {name: row[key] for name, key in keys.items() if key in row}, skipped

    def _embed(self, folder: Folder, names: list[str]) -> Iterator[np.ndarray | str]:
        # Other processes would lack a model's plug-ins, and take seconds to import torch.
        processes = 1 if self.embedder.model else 1 + len(names) // FILES_PER_PROCESS
        jobs = (
            joblib.delayed(_vectors)(
                self.embedder, {n: folder.read(n, MAX_FILE_BYTES) for n in some}
            )
            for some in batched(names, FILES_AT_ONCE, strict=False)
        )
        for part in joblib.Parallel(min(processes, joblib.cpu_count()), return_as="generator")(
            jobs
        ):
            yield from part

    def _save(self) -> None:
        with suppress(OSError):  # a search needs no cache
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._path.parent) as scratch:
                np.save(draft := Path(scratch, self._path.name), self.rows)
                draft.replace(self._path)


def _vectors(embedder: Embedder, files: dict[str, bytes]) -> list[np.ndarray | str]:
    found: list[np.ndarray | str] = []
    for name, content in files.items():
        try:
            found.append(
                unit_rows(embedder.of_notes(parse_notes(content, name, embedder.instrument)))
            )
        except InputError as error:
            found.append(str(error))
    return found


def _code_digest(with_models: bool) -> bytes:
    """Stands in for a format version: what other code has cached is never used."""
    package = Path(encoders.__file__).parent
    sources = sorted([*package.rglob("*.py"), *package.rglob("*.safetensors")])
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources)))
    if with_models:
        from tune.planning.code_version import code_digest, plugin_digest

        digest.update((code_digest() + plugin_digest()).encode())
    return digest.digest()
