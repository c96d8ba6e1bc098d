"""All of a file's notes, and the choice of its drums, its pitched notes or some of its parts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from encoders.errors import InputError
from encoders.notes import Columns, Metre, Notes, TempoMap
from encoders.reading.drum_finding import undeclared_kits
from encoders.settings import Instrument
from encoders.text import counted

ONLY = "only its"  # how the remark on the other instrument begins
_LISTED_PARTS = 8


@dataclass(frozen=True)
class Arrangement:
    columns: Columns
    """In any order. `is_drum` is what the file declares."""
    part_names: tuple[str, ...]
    tempo: TempoMap
    metres: tuple[Metre, ...]
    ticks_per_beat: int = 0
    remarks: tuple[str, ...] = ()

    def choose(self, instrument: Instrument | None, parts: str | None) -> Notes:
        """Without an `instrument`, the drums if there are any. Named `parts` are read whole."""
        columns, remarks = self.columns, list(self.remarks)
        if parts is not None:
            columns = _rows(columns, np.isin(columns["part"], self._named(parts)))
        is_drum = columns["is_drum"]
        if guessed := undeclared_kits(columns, self.part_names):
            is_drum = is_drum | np.isin(columns["part"], guessed)
            if parts is None:
                remarks.append(
                    f"the drums are taken to include {self._listing(guessed)}, "
                    "which the file does not mark as a kit"
                )
        instrument = instrument or ("drums" if is_drum.any() else "pitched")
        left_out = 0
        if instrument != "all":
            wanted = is_drum == (instrument == "drums")
            if parts is None and (left_out := int(np.count_nonzero(~wanted))):
                if left_out == len(wanted):
                    raise InputError(self._lacks(instrument))
                remarks.append(f"{ONLY} {left_out_text(instrument, left_out)}")
                columns = _rows(columns, wanted)
            is_drum = np.array(instrument == "drums")
        notes = Notes.arrange(
            **columns | {"is_drum": is_drum},
            tempo=self.tempo,
            metres=self.metres,
            instrument=instrument,
            part_names=self.part_names,
        )
        return replace(
            notes,
            ticks_per_beat=self.ticks_per_beat,
            remarks=tuple(remarks),
            left_out=left_out,
        )

    def _lacks(self, instrument: Instrument) -> str:
        listing = self._listing(range(len(self.part_names)))
        if instrument == "pitched":
            return (
                "it has only drums, and pitched notes are needed; use a drum model, or name a "
                f"track with --track ({listing})"
            )
        return (
            "no drums: nothing is on MIDI channel 10 or set to a kit, and no track looks like one; "
            f"name them with --track ({listing})"
        )

    def _named(self, wanted: str) -> list[int]:
        """By name, or by places among the parts that have notes, counted from 1: 2, or 2,3,4."""
        name, parts = wanted.strip().casefold(), range(len(self.part_names))
        if found := [part for part in parts if self.part_names[part].casefold() == name]:
            return found
        numbers = set(name.replace(" ", "").split(","))
        found = [part for part in parts if str(part + 1) in numbers]
        if len(found) < len(numbers):
            raise InputError(
                f"it has no track '{wanted}'; give --track one of {self._listing(parts)}"
            )
        return found

    def _listing(self, parts: Iterable[int]) -> str:
        names = [f"{part + 1}: {self.part_names[part][:40] or 'unnamed'}" for part in parts]
        return ", ".join(names if len(names) <= _LISTED_PARTS else [*names[:_LISTED_PARTS], "..."])


def _rows(columns: Columns, kept: np.ndarray) -> Columns:
    return {name: column[kept] for name, column in columns.items()}


def left_out_text(instrument: Instrument, count: int) -> str:
    if instrument == "drums":
        return f"drums are read, which leaves out {counted(count, 'pitched note')}"
    return f"pitched notes are read, which leaves out {counted(count, 'drum hit')}"
