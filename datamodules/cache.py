"""Arrays that are computed once and then mapped from disk, so that they take no private memory.

An entry is a folder with a file for each array. It is named by all that it was computed from, and
never changes. Past the size limit, those that no living process uses go, from the longest unused.
Where the cache can't be written, the arrays are computed into memory.
"""

import ast
import hashlib
import math
import os
import shutil
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
import psutil
from filelock import FileLock, Timeout
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from datamodules.progress import with_progress
from encoders.errors import UsageError

type Arrays = dict[str, np.ndarray]

DEFAULT_GIGABYTES = 20
_ROOT = Path(__file__).parents[1]
_INDEX, _USER = "index", "user-"


def cache_folder() -> Path:
    chosen = os.environ.get("GROOVETREE_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("groovetree")


def key_of(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(
            hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest()
        )
    return digest.hexdigest()[:32]


@cache
def code_key(*places: str) -> str:
    """Stands in for a format version: what other code has cached is never used."""
    from importlib.metadata import version  # slow to import

    files = [Path(__file__)]
    for place in map(_ROOT.joinpath, places):
        files += [place] if place.is_file() else sorted(place.rglob("*.*"))
    sources = (own.read_bytes() for own in files if own.suffix in (".py", ".yaml", ".safetensors"))
    return key_of(*sources, *map(version, ("numpy", "symusic", "miditok")))


def place_of(key: str) -> Path:
    return cache_folder().absolute() / "arrays" / key


def mapped(entry: Path) -> Arrays | None:
    """None if it is missing or cut short."""
    try:
        arrays = {}
        for name, (kind, shape) in ast.literal_eval((entry / _INDEX).read_text()).items():
            dtype = descr_to_dtype(kind)
            if (entry / name).stat().st_size != dtype.itemsize * math.prod(shape):
                return None
            is_empty = not math.prod(shape)
            # Copy on write, so that a user may still change an array in place.
            found = (
                np.empty(shape, dtype)
                if is_empty
                else np.memmap(entry / name, dtype, "c", 0, tuple(shape))
            )
            arrays[name] = np.asarray(found)
    except OSError, ValueError, SyntaxError:
        return None
    with suppress(OSError):
        _use(entry)
    return arrays


def stored(key: str, chunks: Callable[[], Iterable[Arrays]]) -> Arrays:
    """The chunks' arrays, each joined along its first axis."""
    entry = place_of(key)
    if (found := mapped(entry)) is None:
        with suppress(OSError):
            _write(entry, chunks())
            found = mapped(entry)
            _trim()
    return joined(chunks()) if found is None else found


def stored_in_parts(key: str, count: int, part: Callable[[int], Arrays], what: str) -> Arrays:
    """Processes that ask for the same at the same time share the parts out between them."""
    if (found := mapped(place_of(key))) is not None:
        return found
    parts = place_of(f"{key}-parts")
    with ExitStack() as held:
        with suppress(OSError):
            _use(parts)
            for number in with_progress(range(count), count, what):
                _make_part(parts, number, part, place_of(key), wait=False)
            for number in range(count):
                _make_part(parts, number, part, place_of(key), wait=True)
            held.enter_context(FileLock(parts / "joining.lock"))
        found = stored(key, lambda: (mapped(parts / str(n)) or part(n) for n in range(count)))
    shutil.rmtree(parts, ignore_errors=True)
    return found


def latest(subject: str) -> Arrays | None:
    """The entry that `keep_as_latest` last named. A changed folder is mostly read from it."""
    try:
        key = _pointer(subject).read_text()
    except OSError, ValueError:
        return None
    return mapped(place_of(key)) if key.isalnum() else None


def keep_as_latest(subject: str, key: str) -> None:
    with suppress(OSError):
        _pointer(subject).parent.mkdir(parents=True, exist_ok=True)
        _pointer(subject).write_text(key)


def joined(chunks: Iterable[Arrays]) -> Arrays:
    parts = defaultdict(list)
    for chunk in chunks:
        for name, array in chunk.items():
            parts[name].append(array)
    return {name: np.concatenate(own) for name, own in parts.items()}


def _pointer(subject: str) -> Path:
    return cache_folder() / "latest" / key_of(subject)


def _make_part(
    parts: Path, number: int, part: Callable[[int], Arrays], whole: Path, wait: bool
) -> None:
    if not (whole / _INDEX).exists():
        with suppress(Timeout), FileLock(parts / f"{number}.lock", blocking=wait):
            if not ((parts / str(number)).exists() or (whole / _INDEX).exists()):
                _write(parts / str(number), [part(number)])


def _write(entry: Path, chunks: Iterable[Arrays]) -> None:
    draft, index = entry.with_name(f"{entry.name}-{uuid.uuid4().hex}"), {}
    try:
        _use(draft)
        with ExitStack() as opened:
            streams = {}
            for name, array in (pair for chunk in chunks for pair in chunk.items()):
                if name not in streams:
                    streams[name] = opened.enter_context((draft / name).open("wb"))
                    index[name] = array.dtype, [0, *array.shape[1:]]
                streams[name].write(
                    array.astype(index[name][0], "C", "same_kind", copy=False).tobytes()
                )
                index[name][1][0] += len(array)
            for stream in streams.values():  # or a power cut could leave zeros under a good name
                stream.flush()
                os.fsync(stream.fileno())
        described = {name: (dtype_to_descr(kind), shape) for name, (kind, shape) in index.items()}
        (draft / _INDEX).write_text(repr(described))
        if mapped(entry) is None:  # else another process was first
            shutil.rmtree(entry, ignore_errors=True)
            draft.rename(entry)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _use(entry: Path) -> None:
    entry.mkdir(parents=True, exist_ok=True)
    (entry / f"{_USER}{os.getpid()}").touch()
    os.utime(entry)


def _trim() -> None:
    ours = place_of("").glob("[0-9a-f]" * 32 + "*")  # the folder may be one of the user's
    entries = sorted(ours, key=lambda entry: -entry.stat().st_mtime)
    room = _limit_bytes()
    for entry in entries:
        room -= (size := sum(file.stat().st_size for file in entry.rglob("*")))
        if room < 0 and not any(map(psutil.pid_exists, _users(entry))):
            shutil.rmtree(entry, ignore_errors=True)
            room += size


def _users(entry: Path) -> Iterator[int]:
    return (int(file.name.removeprefix(_USER)) for file in entry.glob(f"{_USER}*"))


def _limit_bytes() -> float:
    try:
        return float(os.environ.get("GROOVETREE_CACHE_GB") or DEFAULT_GIGABYTES) * 1e9
    except ValueError:
        raise UsageError("GROOVETREE_CACHE_GB is a number of gigabytes, such as 50") from None
