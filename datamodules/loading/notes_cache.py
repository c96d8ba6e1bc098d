"""Reading a corpus's files through the cache. It goes by their content, so it is never stale."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from datamodules import cache, parallel
from datamodules.cache import Arrays
from datamodules.loading.folder import Folder
from encoders.errors import InputError, naming
from encoders.interpretation import AUTOMATIC, Interpretation
from encoders.notes import COLUMNS, Metre, Notes, TempoMap
from encoders.reading.reader import MAX_FILE_BYTES, is_musicxml, parse_notes
from encoders.settings import Instrument

_BY_NOTE = (*COLUMNS, "bar")
_FACTS = ("instrument", "ticks_per_beat", "left_out", "bars_are", "is_general_midi")
FILES_AT_ONCE = 100
SECONDS_PER_MIDI, SECONDS_PER_BYTE, SECONDS_PER_SCORE = 3e-3, 3e-7, 15e-3

type Read = Notes | str
"""A file's notes, or the reason why it has none."""


@dataclass(frozen=True)
class ReadFiles:
    each: list[Read]
    keys: dict[str, str]
    from_cache: int
    entry: Path | None


def reading_seconds(name: str, size: int = 0) -> float:
    return SECONDS_PER_SCORE if is_musicxml(name) else SECONDS_PER_MIDI + SECONDS_PER_BYTE * size


def file_keys(
    folder: Folder, names: Sequence[str], recipe: str
) -> tuple[dict[str, str], dict[str, str], dict[str, float]]:
    """By name: each file's key, why some can't be opened, and the seconds that each takes."""
    keys, unopened, seconds = {}, {}, {}
    for name in names:
        try:
            content = folder.read(name, MAX_FILE_BYTES)
        except InputError as error:
            unopened[name] = str(error)
            continue
        keys[name] = cache.key_of(recipe, is_musicxml(name), content)
        seconds[name] = reading_seconds(name, len(content))
    return keys, unopened, seconds


def read_again(folder: Folder, name: str, recipe: str, key: str) -> tuple[bytes, str]:
    """Other content must never be cached under the file's key."""
    with naming(name):
        content = folder.read(name, MAX_FILE_BYTES)
        if cache.key_of(recipe, is_musicxml(name), content) != key:
            raise InputError("it changed while it was being read; run the command again")
    return content, name


def read_files(
    folder: Folder,
    names: Sequence[str],
    instrument: Instrument,
    source: Path | None,
    interpretation: Interpretation = AUTOMATIC,
) -> ReadFiles:
    """Without a `source`, the path that the folder came from, nothing is cached."""
    recipe = cache.key_of(instrument, interpretation, cache.code_key("encoders", __file__))
    keys, unopened, seconds = file_keys(folder, names, recipe)
    name_of = {key: name for name, key in keys.items()}
    key, subject = cache.key_of(*name_of), f"notes of {source and source.resolve()} by {recipe}"
    known = unpacked(cache.mapped(cache.place_of(key)) or cache.latest(subject)) if source else {}
    from_cache = sum(isinstance(known.get(own), Notes) for own in keys.values())

    def in_order() -> Iterator[tuple[str, Read]]:
        missing = [name for own, name in name_of.items() if own not in known]
        contents = (read_again(folder, name, recipe, keys[name]) for name in missing)
        work, total = (
            partial(_parse, instrument, interpretation),
            sum(map(seconds.__getitem__, missing)),
        )
        parsed = parallel.each(
            work, contents, len(missing), total, f"Reading {len(missing):,} files"
        )
        yield from ((own, known[own] if own in known else next(parsed)) for own in name_of)
        next(parsed, None)  # lets its processes go

    if not source:
        known = dict(in_order())
    elif list(known) != list(name_of):
        known = unpacked(
            cache.stored(
                key, lambda: map(_packed, batched(in_order(), FILES_AT_ONCE, strict=False))
            )
        )
        cache.keep_as_latest(subject, key)
    read = [unopened.get(name) or known[keys[name]] for name in names]
    return ReadFiles(read, keys, from_cache, cache.place_of(key) if source else None)


def _parse(instrument: Instrument, interpretation: Interpretation, file: tuple[bytes, str]) -> Read:
    try:
        notes = interpretation.of(parse_notes(*file, instrument))
    except InputError as error:
        return str(error)
    assert notes.content_digest  # here, where it is computed on all cores
    return notes


def _packed(files: Sequence[tuple[str, Read]]) -> Arrays:
    lines = "".join(json.dumps([key, _facts(read)]) + "\n" for key, read in files)
    arrays = cache.joined(
        {name: getattr(notes, name) for name in (*_BY_NOTE, "bar_lines_beats")}
        | {"tempi": np.c_[notes.tempo.start_beats, notes.tempo.bpm]}
        for _, notes in files
        if isinstance(notes, Notes)
    )
    return arrays | {"facts": np.frombuffer(lines.encode(), np.uint8)}


def _facts(read: Read) -> Any:
    if isinstance(read, str):
        return read
    return [
        (len(read), read.bar_count + 1, len(read.tempo.bpm)),
        [(metre.numerator, metre.denominator, metre.start_beats) for metre in read.metres],
        *(read.tempo.assumed, read.remarks, read.part_names, read.content_digest),
        [getattr(read, name) for name in _FACTS],
    ]


def unpacked(arrays: Arrays | None) -> dict[str, Read]:
    """By the files' keys. The notes are views of these arrays. Empty if the facts are damaged."""
    with suppress(ValueError, TypeError, LookupError):
        return dict(_unpack(arrays)) if arrays else {}
    return {}


def _unpack(arrays: Arrays) -> Iterator[tuple[str, Read]]:
    note = line = tempo = 0
    for key, facts in map(json.loads, arrays["facts"].tobytes().splitlines()):
        if isinstance(facts, str):
            yield key, facts
            continue
        (notes, lines, tempi), metres, assumed, remarks, part_names, digest, others = facts
        starts, bpm = arrays["tempi"][tempo : tempo + tempi].T
        columns: dict[str, Any] = {name: arrays[name][note : note + notes] for name in _BY_NOTE}
        track = Notes(
            **columns,
            bar_lines_beats=arrays["bar_lines_beats"][line : line + lines],
            tempo=TempoMap(starts, bpm, assumed),
            metres=tuple(Metre(*metre) for metre in metres),
            remarks=tuple(remarks),
            part_names=tuple(part_names),
            **dict(zip(_FACTS, others, strict=True)),
        )
        vars(track)["content_digest"] = digest
        note, line, tempo = note + notes, line + lines, tempo + tempi
        yield key, track
