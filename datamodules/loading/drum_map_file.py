"""The drum map that a user names: a known one, or a table of pitches and what each plays."""

from pathlib import Path

from datamodules.loading.label_table import MAX_TABLE_BYTES, column_name, read_table
from encoders.errors import InputError, UsageError, naming
from encoders.interpretation import Interpretation
from encoders.kits.maps import DRUM_MAPS, PARTS, DrumMap
from encoders.pitches import DRUM_NAMES

PITCH_COLUMNS = ("pitch", "note", "key", "midi")
PART_COLUMNS = ("part", "drum", "instrument", "name", "label")
_SHORT_NAMES = {"gm": "general_midi", "ad2": "addictive_drums_2", "sd3": "superior_drummer_3"}
_SHORT_NAMES |= {"ssd5": "steven_slate_5", "stevenslatedrums5": "steven_slate_5"}
_OTHER_PART_NAMES = {"bass drum": 36, "hi-hat": 42, "tom": 48, "low tom": 43, "cowbell": 56}
_OTHER_PART_NAMES |= {"pedal hi-hat": 44, "cross stick": 37, "clap": 39, "bell": 53}


def interpretation_of(drum_map: str | Path | None, keep_bars: bool = False) -> Interpretation:
    return Interpretation(find_drum_map(str(drum_map)) if drum_map else None, keep_bars)


def find_drum_map(wanted: str) -> DrumMap:
    """A known map may be named by its start, such as `addictive`."""
    if not (path := Path(wanted).expanduser()).is_file():
        name = _plain(_SHORT_NAMES.get(_plain(wanted), wanted))
        named = [own for known, own in DRUM_MAPS.items() if _plain(known).startswith(name)]
        if len(named) != 1:
            raise UsageError(
                f"no drum map is named '{wanted}'; use {', '.join(DRUM_MAPS)}, or the path of a "
                "table with the columns pitch and part"
            )
        return named[0]
    try:
        with naming(path), path.open("rb") as stream:
            return DrumMap(f"the map of {path.name}", _pitches(stream.read(MAX_TABLE_BYTES + 1)))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; give a drum map that can be read") from None
    except InputError as error:
        raise UsageError(str(error)) from None


def _pitches(content: bytes) -> dict[int, int]:
    table = read_table(content, PITCH_COLUMNS, "part")
    pitch_column = next(name for name in PITCH_COLUMNS if name in table.header)
    if not (part_column := next((name for name in PART_COLUMNS if name in table.header), "")):
        raise InputError("it has no part column; give it the header pitch,part")
    if not table.rows:
        raise InputError("it has no rows; add some, such as 49,closed hi-hat")
    names = {name: pitch for pitch, name in DRUM_NAMES.items()} | _OTHER_PART_NAMES | PARTS
    parts = {_plain(name): pitch for name, pitch in names.items()}
    pitches: dict[int, int] = {}
    rows = zip(table.rows, table.column(pitch_column), table.column(part_column), strict=True)
    for (line, _), written, part in rows:
        if (pitch := _number(written)) is None:
            raise InputError(f"line {line}: '{written}' is no pitch; write a number from 0 to 127")
        if (meant := parts.get(_plain(part), _number(part))) is None:
            raise InputError(
                f"line {line}: no part is named '{part}'; use {', '.join(PARTS)}, "
                "or a General MIDI pitch"
            )
        if pitches.setdefault(pitch, meant) != meant:
            raise InputError(f"line {line}: pitch {pitch} has another part before; keep one map")
    return pitches


def _number(cell: str) -> int | None:
    digits = cell.removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 4 and int(digits) < 128 else None


def _plain(name: str) -> str:
    return column_name(name).replace("_", "")
