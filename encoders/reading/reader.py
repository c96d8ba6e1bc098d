"""The one reader: MIDI or MusicXML, to notes."""

from pathlib import Path
from typing import get_args

from encoders.errors import InputError, UsageError
from encoders.notes import Notes
from encoders.reading.midi_file import read_midi
from encoders.reading.musicxml import read_musicxml
from encoders.settings import Instrument

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")
MUSICXML_SUFFIXES = (".mxl", ".musicxml", ".xml")
MAX_FILE_BYTES = 16 * 2**20
MAX_HOURS = 24


def is_musicxml(name: str) -> bool:
    return name.lower().endswith(MUSICXML_SUFFIXES)


def is_hidden(name: str) -> bool:
    """Whether a path in a folder is one that macOS or a tool left there, or leads out of it."""
    return any(part.startswith((".", "__MACOSX")) for part in name.split("/"))


def is_music(name: str) -> bool:
    return name.lower().endswith(MIDI_SUFFIXES + MUSICXML_SUFFIXES)


def check_instrument(instrument: object) -> None:
    if instrument not in (None, *get_args(Instrument)):
        raise UsageError(f"no instrument is named '{instrument}'; use drums, pitched or all")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}; give the path of a MIDI or MusicXML file") from None


def parse_notes(
    content: bytes, name: str, instrument: Instrument | None = None, track: str | None = None
) -> Notes:
    """The drums, the pitched notes or all. Without an `instrument`, the drums if there are any."""
    check_instrument(instrument)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MB; split it")
    if not content:
        raise InputError("the file is empty; export or download it again")
    arrangement = read_musicxml(content) if is_musicxml(name) else read_midi(content)
    notes = arrangement.choose(instrument, track)
    if notes.bar_lines_seconds[-1] > MAX_HOURS * 3600:
        raise InputError(f"longer than the limit of {MAX_HOURS} hours; remove stray notes")
    return notes
