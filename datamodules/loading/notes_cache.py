"""Reading a corpus's files through a cache. It goes by their content, so it is never stale."""

import hashlib
import json
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import platformdirs

import encoders
from datamodules.loading.folder import Folder
from encoders.errors import InputError
from encoders.interpretation import AUTOMATIC, Interpretation
from encoders.notes import COLUMNS, Metre, Notes, TempoMap
from encoders.reading.reader import MAX_FILE_BYTES, is_musicxml, parse_notes
from encoders.settings import Instrument

_ARRAYS = (*COLUMNS, "bar", "bar_lines_beats")
_FACTS = ("instrument", "ticks_per_beat", "left_out", "bars_are", "is_general_midi")
MUSICXML_PER_PROCESS = 200  # fewer don't repay starting a process


def cache_folder() -> Path:
    return platformdirs.user_cache_path("groovetree")


def processes_for(scores: int) -> int:
    return min(joblib.cpu_count(), 1 + scores // MUSICXML_PER_PROCESS)


def cache_path(corpus: Path) -> Path:
    return cache_folder() / "notes" / f"{content_key(bytes(corpus.resolve()))}.npz"


def read_files(
    folder: Folder,
    names: Sequence[str],
    instrument: Instrument,
    cache: Path | None,
    interpretation: Interpretation = AUTOMATIC,
) -> tuple[list[Notes | str], int]:
    """Each file's notes or the reason why not, and how many came from the cache."""
    cached = _load(cache) if cache else {}
    salt = f"{instrument} {interpretation} {_reader_digest()}".encode()
    parse = partial(_parse, instrument, interpretation)
    results: dict[str, Notes | str] = {}
    keys, scores = {}, []
    for name in names:
        try:
            content = folder.read(name, MAX_FILE_BYTES)
        except InputError as error:
            results[name] = str(error)
            continue
        keys[name] = content_key(salt + bytes([is_musicxml(name)]) + content)
        if keys[name] in cached:
            results[name] = cached[keys[name]]
        elif is_musicxml(name):
            scores.append(name)
        else:
            results[name] = parse(content, name)
    jobs = (joblib.delayed(parse)(folder.read(n, MAX_FILE_BYTES), n) for n in scores)
    results.update(zip(scores, joblib.Parallel(processes_for(len(scores)))(jobs), strict=True))

    read = {keys[name]: notes for name, notes in results.items() if isinstance(notes, Notes)}
    if cache and read and read.keys() != cached.keys():
        with suppress(OSError):  # a study needs no cache
            _save(read, cache)
    return [results[name] for name in names], sum(key in cached for key in keys.values())


def _parse(
    instrument: Instrument, interpretation: Interpretation, content: bytes, name: str
) -> Notes | str:
    try:
        return interpretation.of(parse_notes(content, name, instrument))
    except InputError as error:
        return str(error)


def content_key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _reader_digest() -> str:
    """Stands in for a format version: what another reader has cached is never used."""
    package = Path(encoders.__file__).parent
    patterns = ("*.py", "reading/*.py", "beats/*.*", "kits/*.*")
    sources = [path for pattern in patterns for path in sorted(package.glob(pattern))]
    sources.append(Path(__file__))
    return content_key(b"".join(map(Path.read_bytes, sources)))


def _save(tracks: dict[str, Notes], path: Path) -> None:
    facts = {
        key: [
            *(len(notes), notes.bar_count, len(notes.tempo.bpm), notes.tempo.assumed),
            [(metre.numerator, metre.denominator, metre.start_beats) for metre in notes.metres],
            *(notes.remarks, notes.part_names, {name: getattr(notes, name) for name in _FACTS}),
        ]
        for key, notes in tracks.items()
    }
    columns = [
        [*(getattr(notes, name) for name in _ARRAYS), notes.tempo.start_beats, notes.tempo.bpm]
        for notes in tracks.values()
    ]
    arrays = map(np.concatenate, zip(*columns, strict=True))
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        np.savez(draft, np.frombuffer(json.dumps(facts).encode(), np.uint8), *arrays)
        draft.replace(path)


def _load(path: Path) -> dict[str, Notes]:
    try:
        with np.load(path) as stored:
            text, *arrays = stored.values()
        facts = json.loads(text.tobytes())
        notes, bars, tempi = np.array([fact[:3] for fact in facts.values()]).T
        counts = [notes] * (len(_ARRAYS) - 1) + [bars + 1, tempi, tempi]
        columns = [np.split(a, n.cumsum()[:-1]) for a, n in zip(arrays, counts, strict=True)]
        tracks = {}
        for (key, fact), *own, starts, bpm in zip(facts.items(), *columns, strict=True):
            assumed, metres, remarks, part_names, others = fact[3:]
            tracks[key] = Notes(
                **dict(zip(_ARRAYS, own, strict=True)),
                tempo=TempoMap(starts, bpm, assumed),
                metres=tuple(Metre(*metre) for metre in metres),
                remarks=tuple(remarks),
                part_names=tuple(part_names),
                **others,
            )
    except OSError, ValueError, EOFError, zipfile.BadZipFile:
        return {}
    return tracks
