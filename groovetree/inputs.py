"""What users give as music: files, folders of them, or objects."""

import io
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import IO, Protocol

from datamodules.loading.folder import list_files
from encoders.errors import InputError, UsageError, naming
from encoders.interpretation import AUTOMATIC, Interpretation
from encoders.notes import Notes
from encoders.reading.reader import is_music, parse_notes, read_bytes
from encoders.settings import Instrument


class WritesMidi(Protocol):
    """Such as a `PrettyMIDI`."""

    def write(self, stream: IO[bytes], /) -> object: ...


Source = str | PathLike[str] | WritesMidi | Notes


def name_of(source: Source) -> str:
    return str(source) if isinstance(source, str | PathLike) else f"<{type(source).__name__}>"


def unfold(sources: Iterable[Source]) -> Iterator[Source]:
    """Each folder replaced by its music files, sorted. One without any stays, to be refused."""
    for source in sources:
        if isinstance(source, str | PathLike) and _is_folder(source):
            with naming(source):
                files: list[Source] = [
                    Path(source, name) for name in list_files(Path(source)) if is_music(name)
                ]
            yield from files if files else [source]
        else:
            yield source


def read_source(source: Source, instrument: Instrument | None, track: str | int | None) -> Notes:
    track = None if track is None else str(track)
    with naming(name_of(source)):
        if isinstance(source, Notes):
            if instrument not in (None, source.instrument):
                raise InputError(f"these notes are {source.instrument}; read them as {instrument}")
            return source
        if isinstance(source, str | PathLike):
            if _is_folder(source):
                raise InputError("a folder, with no MIDI or MusicXML file to read; name a file")
            return parse_notes(read_bytes(Path(source)), str(source), instrument, track)
        if not hasattr(source, "write") or hasattr(source, "read"):
            raise UsageError("give a path or a PrettyMIDI")
        stream = io.BytesIO()
        source.write(stream)
        return parse_notes(stream.getvalue(), "", instrument, track)


def interpreted(
    source: Source,
    given: Interpretation = AUTOMATIC,
    instrument: Instrument | None = None,
    track: str | int | None = None,
) -> Notes:
    notes = read_source(source, instrument, track)
    with naming(name_of(source)):
        return given.of(notes)


def in_real_bars(source: Source, given: Interpretation) -> Notes:
    """With the pitches that the file has."""
    notes = read_source(source, None, None)
    with naming(name_of(source)):
        return given.in_real_bars(notes)


def _is_folder(path: str | PathLike[str]) -> bool:
    try:
        return bool(str(path)) and Path(path).is_dir()
    except OSError:  # reading it as a file will name the cause
        return False
