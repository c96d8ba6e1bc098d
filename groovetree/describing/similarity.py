"""The files of a folder that are most like one file. Their vectors are cached by their content."""

from collections.abc import Iterator
from functools import partial
from itertools import batched
from os import PathLike
from pathlib import Path

import numpy as np

from datamodules import cache, parallel
from datamodules.cache import Arrays
from datamodules.loading.folder import Folder, open_folder
from datamodules.loading.notes_cache import file_keys, read_again
from encoders.errors import InputError, naming
from encoders.profiles.hearing import unit_rows
from encoders.reading.reader import is_music, parse_notes
from groovetree.describing.embedding import Embedder
from groovetree.inputs import Source

ROWS_AT_ONCE = 1024
LONGEST_REASON = 200
FEW_FILES = 10  # whose mean says more about each of them than about what they share


def most_similar(
    source: Source,
    among: Path,
    embedder: Embedder,
    track: str | int | None = None,
) -> tuple[dict[str, float], dict[str, str]]:
    """Each other file's similarity, from the highest; and why some files are left out."""
    query = unit_rows(embedder.of_source(source, track))
    with naming(among), open_folder(among) as folder:
        vectors, row_of, skipped = _index(among, folder, embedder, len(query))
        if not row_of:
            example = next((f" ({name}: {why})" for name, why in skipped.items()), "")
            raise InputError(f"it has no MIDI or MusicXML file that can be read{example}")
    cosines = _centred_cosines(query, vectors)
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


def _index(
    among: Path, folder: Folder, embedder: Embedder, width: int
) -> tuple[np.ndarray, dict[str, int], dict[str, str]]:
    """The vectors, each file's row among them, and the reason for the files that have none."""
    recipe = cache.key_of(embedder.instrument, cache.code_key("encoders"), *_of_model(embedder))
    keys, skipped, seconds = file_keys(folder, sorted(filter(is_music, folder.names)), recipe)
    name_of = {key: name for name, key in keys.items()}
    if not name_of:
        return np.empty((0, width)), {}, skipped
    key, subject = cache.key_of(*name_of), f"vectors of {among.resolve()} by {recipe}"

    def chunks() -> Iterator[Arrays]:
        earlier = cache.latest(subject) or {"key": np.empty(0), "vector": np.empty(0)}
        rows = zip(earlier["key"].tolist(), earlier["vector"], strict=True)
        known = {own: vector for own, vector in rows if vector.any()}
        missing = [name for own, name in name_of.items() if own not in known]
        # Other processes would lack a model's plug-ins, and take seconds to import torch.
        work = 0 if embedder.model else 2 * sum(seconds[name] for name in missing)
        files = (read_again(folder, name, recipe, keys[name]) for name in missing)
        made = parallel.each(partial(_vector, embedder), files, len(missing), work, "Reading")
        for some in batched(name_of, ROWS_AT_ONCE, strict=False):
            found = [known[own] if own in known else next(made) for own in some]
            vectors = [np.zeros(width) if isinstance(own, str) else own for own in found]
            reasons = [own if isinstance(own, str) else "" for own in found]
            yield {
                "key": np.array(some),
                "vector": np.array(vectors, np.float16),
                "reason": np.array(reasons, f"U{LONGEST_REASON}"),
            }
        next(made, None)  # lets its processes go

    index = cache.stored(key, chunks)
    cache.keep_as_latest(subject, key)
    row, reasons = {own: n for n, own in enumerate(name_of)}, index["reason"].tolist()
    skipped |= {name: reasons[row[own]] for name, own in keys.items() if reasons[row[own]]}
    return index["vector"], {n: row[own] for n, own in keys.items() if n not in skipped}, skipped


def _vector(embedder: Embedder, file: tuple[bytes, str]) -> np.ndarray | str:
    try:
        return unit_rows(embedder.of_notes(parse_notes(*file, embedder.instrument)))
    except InputError as error:
        return str(error)


def _of_model(embedder: Embedder) -> tuple[object, ...]:
    if embedder.model is None:
        return ()
    from tune.planning.code_version import code_digest, plugin_digest

    return embedder.model.to_bytes(), code_digest(), plugin_digest()
