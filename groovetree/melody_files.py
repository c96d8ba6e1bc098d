"""Turning lead sheets into melody-only MIDI files."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from datamodules import parallel
from datamodules.loading.notes_cache import reading_seconds
from encoders.errors import InputError, naming
from encoders.midi import midi_bytes
from encoders.reading.lead_sheet import first_part, melody
from encoders.reading.reader import is_musicxml
from groovetree.inputs import read_source, unfold
from groovetree.outputs import writing


def write_melodies(sources: Sequence[Path], folder: Path, bars: int) -> Iterator[Path | InputError]:
    """A folder's layout is kept, so that folders of classes stay that. Nothing is overwritten."""
    files = [(source, Path(str(file))) for source in sources for file in unfold([source])]
    paths = [file for _, file in files]
    seconds = sum(reading_seconds(path.name) for path in paths)
    converted = parallel.each(partial(_convert, bars=bars), paths, len(paths), seconds, "Reading")
    for (source, file), content in zip(files, converted, strict=True):
        if isinstance(content, InputError):
            yield content
            continue
        target = folder / (file.name if file == source else file.relative_to(source))
        target = target.with_suffix(".mid")
        with writing(target):
            if target.exists() and target.read_bytes() != content:
                yield InputError(f"{file}: {target} exists with other notes; remove or rename one")
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        yield target


def _convert(file: Path, bars: int) -> bytes | InputError:
    try:
        notes = read_source(file, "pitched", None)
        if is_musicxml(file.name):  # a score's melody comes first; MIDI's tracks are in no order
            notes = first_part(notes)
        with naming(file):
            return midi_bytes(melody(notes, bars))
    except InputError as error:
        return error
