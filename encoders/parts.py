"""Finding the drums, or the pitched parts, among a MIDI file's tracks."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from encoders.drum_kit import ROLE, ROLE_OF_PITCH
from encoders.errors import InputError
from encoders.settings import Instrument

Track = Any  # of symusic, which makes one per MIDI track, channel and program

_DRUM_WORDS = re.compile(
    r"(?<![a-z])(drum ?(kit|set)?|kit|perc(ussion)?|kick|snare|(hi)?hat|tom|ride|crash|cymbal|clap"
    r"|schlagzeug|batteri[ae]|bater[ií]a)s?(?![a-z])"
)
_KIT_PITCHES = (22, 26, *range(35, 60))
_CYMBALS = [ROLE[name] for name in ("closed hi-hat", "open hi-hat", "hi-hat pedal", "ride")]
_LONGEST_HIT_BEATS = 0.3
_LISTED_TRACKS = 8


def choose_tracks(
    score: Any, instrument: Instrument | None, wanted: str | None
) -> tuple[list[Track], Instrument, tuple[str, ...]]:
    """The tracks to read, what they are, and what to tell the user about the choice.

    Without an `instrument`, it is drums if there are any.
    """
    tracks = [track for track in score.tracks if len(track.notes)]
    if not tracks:
        raise InputError("no notes, or none that has a note-off; export it again with both")
    tracks = tracks if wanted is None else _named(tracks, wanted)
    drums = _drums(tracks, score.tpq)
    taken = set(map(id, drums))
    others = [track for track in tracks if id(track) not in taken]
    instrument = instrument or ("drums" if drums else "pitched")
    if wanted is not None:
        return tracks, instrument, ()
    if instrument == "pitched":
        if not others:
            raise InputError(
                "it has only drums, and pitched notes are needed; use a drum model, or name a "
                f"track with --track ({_listing(tracks)})"
            )
        return others, instrument, ()
    if not drums:
        raise InputError(
            "no drums: nothing is on MIDI channel 10, and no track looks like a kit; "
            f"name them with --track ({_listing(tracks)})"
        )
    if drums[0].is_drum:
        return drums, instrument, ()
    return (
        drums,
        instrument,
        (f"nothing is on channel 10, so the drums are taken to be {_listing(tracks, drums)}",),
    )


def _drums(tracks: list[Track], ticks_per_beat: int) -> list[Track]:
    """Those on the drum channel; or else those named so; or else those that are played so."""
    if on_channel := [track for track in tracks if track.is_drum]:
        return on_channel
    low = [t for t in tracks if np.isin(t.notes.numpy()["pitch"], _KIT_PITCHES).mean() >= 0.7]
    return (
        [track for track in low if _DRUM_WORDS.search(track.name.lower())]
        or [track for track in low if _play_like_a_kit([track], ticks_per_beat)]
        or (low if len(low) == len(tracks) > 1 and _play_like_a_kit(low, ticks_per_beat) else [])
    )


def _play_like_a_kit(tracks: list[Track], ticks_per_beat: int) -> bool:
    """A bass line has the same pitches, but long notes, and one at a time."""
    notes = note_columns(tracks)
    role, onset = ROLE_OF_PITCH[notes["pitch"]], np.sort(notes["time"])
    timekeeping = np.isin(role, _CYMBALS)
    core = timekeeping | np.isin(role, [ROLE["kick"], ROLE["snare"], ROLE["side stick"]])
    together = (np.diff(onset) < 0.05 * ticks_per_beat).sum() / len(onset)
    short = np.median(notes["duration"]) <= _LONGEST_HIT_BEATS * ticks_per_beat
    plain = short and not any(track.program for track in tracks)
    return bool(plain and core.mean() >= 0.75 and 0.2 <= timekeeping.mean() < 1 and together >= 0.1)


def note_columns(tracks: list[Track]) -> dict[str, np.ndarray]:
    parts = [track.notes.numpy() for track in tracks]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if any(column.min() < 0 for column in columns.values()):
        raise InputError("a note's time, pitch or velocity is out of range; export it again")
    return columns


def _named(tracks: Sequence[Track], wanted: str) -> list[Track]:
    """By name, or by places among the tracks that have notes, counted from 1: 2, or 2,3,4."""
    name = wanted.strip().casefold()
    if found := [track for track in tracks if track.name.strip().casefold() == name]:
        return found
    numbers = set(name.replace(" ", "").split(","))
    found = [track for number, track in enumerate(tracks, 1) if str(number) in numbers]
    if len(found) < len(numbers):
        raise InputError(f"it has no track '{wanted}'; give --track one of {_listing(tracks)}")
    return found


def _listing(tracks: Sequence[Track], only: Sequence[Track] = ()) -> str:
    shown = set(map(id, only or tracks))
    names = [
        f"{number}: {track.name.strip()[:40] or 'unnamed'}"
        for number, track in enumerate(tracks, 1)
        if id(track) in shown
    ]
    return ", ".join(names[:_LISTED_TRACKS] + ["..."] * (len(names) > _LISTED_TRACKS))
