"""Every family of named statistics."""

from collections.abc import Callable
from functools import cache

from encoders.notes import Notes
from encoders.profiles import band, playing, timing, tonal
from encoders.profiles.features import Features
from encoders.profiles.hearing import Hearing

Family = Callable[[Hearing], Features]

FAMILIES: tuple[Family, ...] = (
    *(tonal.pitch, tonal.harmony, tonal.melody, tonal.bass),
    *(timing.rhythm, timing.metre, timing.repetition),
    *(playing.dynamics, playing.articulation, playing.pedal, playing.texture),
    *(band.instruments, band.drums),
)
_ALSO_OF_DRUMS = (timing.rhythm, timing.metre, timing.repetition, band.instruments, band.drums)


def statistics(notes: Notes, without: str = "") -> Features:
    """The same names for any track, each as `family: name`. `without` names a family."""
    heard = Hearing(notes)
    features: Features = {}
    for family in FAMILIES:
        if family.__name__ != without:
            has_notes = len(heard.pitch) or family in _ALSO_OF_DRUMS
            features |= _named(family, heard) if has_notes else _of_drums_alone(family)
    return features


def _named(family: Family, heard: Hearing) -> Features:
    return {f"{family.__name__}: {name}": value for name, value in family(heard).items()}


@cache
def _of_drums_alone(family: Family) -> Features:
    return _named(family, Hearing(Notes.of_one("drums")))
