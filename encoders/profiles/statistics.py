"""Every family of named statistics."""

from collections.abc import Callable

from encoders.notes import Notes
from encoders.profiles import band, playing, timing, tonal
from encoders.profiles.features import Features
from encoders.profiles.hearing import Hearing

FAMILIES: tuple[Callable[[Hearing], Features], ...] = (
    *(tonal.pitch, tonal.harmony, tonal.melody, tonal.bass),
    *(timing.rhythm, timing.metre, timing.repetition),
    *(playing.dynamics, playing.articulation, playing.pedal, playing.texture),
    *(band.instruments, band.drums),
)


def statistics(notes: Notes) -> Features:
    """The same names for any track, each as `family: name`."""
    heard = Hearing(notes)
    return {
        f"{family.__name__}: {name}": value
        for family in FAMILIES
        for name, value in family(heard).items()
    }
