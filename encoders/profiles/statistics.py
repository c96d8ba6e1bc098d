"""Every family of named statistics."""

from collections.abc import Callable
from functools import cache

from encoders.notes import Notes
from encoders.profiles import band, playing, timing, tonal
from encoders.profiles.features import Features
from encoders.profiles.hearing import Hearing
from encoders.settings import Instrument

type Family = Callable[[Hearing], Features]

FAMILIES: tuple[Family, ...] = (
    *(tonal.pitch, tonal.harmony, tonal.melody, tonal.bass),
    *(timing.rhythm, timing.metre, timing.repetition),
    *(playing.dynamics, playing.articulation, playing.pedal, playing.texture),
    *(band.instruments, band.drums),
)
_ALSO_OF_DRUMS = (timing.rhythm, timing.metre, timing.repetition, band.instruments, band.drums)


def statistics(notes: Notes, without: str = "") -> Features:
    """The same names for any track, each as `family: name`. `without` names a family."""
    return {
        f"{family}: {name}": value
        for family, features in by_family(notes, without).items()
        for name, value in features.items()
    }


def by_family(notes: Notes, without: str = "") -> dict[str, Features]:
    heard = Hearing(notes)
    return {own.__name__: _features(own, heard) for own in FAMILIES if own.__name__ != without}


def _features(family: Family, heard: Hearing) -> Features:
    if family is band.drums and not heard.notes.is_drum.any():
        return _of_only("pitched", family)
    if family not in _ALSO_OF_DRUMS and not len(heard.pitch):
        return _of_only("drums", family)
    return family(heard)


@cache
def _of_only(instrument: Instrument, family: Family) -> Features:
    """What a family says of any track that has no notes for it."""
    return family(Hearing(Notes.of_one(instrument)))
