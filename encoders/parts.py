"""Finding the drums, or the pitched parts, among a MIDI file's tracks."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from encoders.drum_kit import ROLE_OF_PITCH, ROLES
from encoders.errors import InputError
from encoders.settings import Instrument

Track = Any  # of symusic, which makes one per MIDI track, channel and program

_DRUM_WORDS = re.compile(r"(?<![a-z])(?<!steel )(drum|kit(?![a-z])|schlagzeug|batteri|bater[ií]a)")
_KIT_PITCHES = (22, 26, *range(35, 60))
_ROLE = {name: number for number, name in enumerate(ROLES)}
_CYMBALS = [_ROLE[name] for name in ("closed hi-hat", "open hi-hat", "hi-hat pedal", "ride")]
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
    others = [track for track in tracks if not any(track is drum for drum in drums)]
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
    guessed = [track for track in drums if not track.is_drum]
    remark = "nothing is on channel 10, so the drums were found by their track's name or notes"
    return drums, instrument, (remark,) * bool(guessed)


def _drums(tracks: Sequence[Track], ticks_per_beat: int) -> list[Track]:
    """Those on the drum channel; or else those named so; or else those that are played so."""
    return (
        [track for track in tracks if track.is_drum]
        or [track for track in tracks if _DRUM_WORDS.search(track.name.lower())]
        or [track for track in tracks if _plays_like_a_kit(track, ticks_per_beat)]
    )


def _plays_like_a_kit(track: Track, ticks_per_beat: int) -> bool:
    """A bass line has the same pitches, but long notes, and one at a time."""
    notes = track.notes.numpy()
    pitch, onset = notes["pitch"], np.sort(notes["time"])
    if track.program or pitch.min() < 0 or np.isin(pitch, _KIT_PITCHES).mean() < 0.8:
        return False
    role = ROLE_OF_PITCH[pitch]
    timekeeping = np.isin(role, _CYMBALS)
    core = timekeeping | np.isin(role, [_ROLE["kick"], _ROLE["snare"], _ROLE["side stick"]])
    together = (np.diff(onset) < 0.05 * ticks_per_beat).sum() / len(onset)
    short = np.median(notes["duration"]) <= _LONGEST_HIT_BEATS * ticks_per_beat
    return bool(short and core.mean() >= 0.75 and 0.2 <= timekeeping.mean() < 1 and together >= 0.1)


def _named(tracks: Sequence[Track], wanted: str) -> list[Track]:
    """By name, or by place among the tracks that have notes, counted from 1."""
    name = wanted.strip().casefold()
    found = [track for track in tracks if track.name.strip().casefold() == name] or [
        track for number, track in enumerate(tracks, 1) if str(number) == name
    ]
    if not found:
        raise InputError(f"it has no track '{wanted}'; give --track one of {_listing(tracks)}")
    return found


def _listing(tracks: Sequence[Track]) -> str:
    shown = enumerate(tracks[:_LISTED_TRACKS], 1)
    names = [f"{number}: {track.name.strip()[:40] or 'unnamed'}" for number, track in shown]
    return ", ".join(names + ["..."] * (len(tracks) > _LISTED_TRACKS))
