"""The same sound, written in other beats and bars."""

from dataclasses import replace

import numpy as np

from encoders.notes import Metre, Notes, TempoMap

# A first bar line that is later than this gets a bar before it.
NO_SILENCE_SECONDS = 0.04
# What a pick-up's bar has before the file starts takes this long, so that no note moves.
UNPLAYED_SECONDS = 0.001


def _on_beats(
    notes: Notes, seconds: np.ndarray, metres: tuple[Metre, ...], first_beat: float, remark: str
) -> Notes:
    """With a beat at each of `seconds`. The first is `first_beat`, where `metres` start at 0."""
    beats = first_beat + np.arange(len(seconds))
    bpm = 60 / np.diff(seconds)
    start = seconds[0] - first_beat * 60 / bpm[0]
    bar = metres[0].bar_beats
    added = bar * max(np.ceil((start - NO_SILENCE_SECONDS) * bpm[0] / 60 / bar), 0)
    played = TempoMap(np.append(0, beats[1:-1] + added), bpm)
    start -= added * 60 / bpm[0]

    def beats_at(times: np.ndarray) -> np.ndarray:
        return played.beats(times - start).round(9)

    at_zero = float(beats_at(np.zeros(1))[0])
    if at_zero > 0:
        later = played.moved(-at_zero)
        squeezed = np.append(60 * at_zero / UNPLAYED_SECONDS, later.bpm)
        tempo = TempoMap(np.append(0, later.start_beats + at_zero), squeezed)
    else:
        tempo = _starting_at_zero(played, start)
    metres = (metres[0], *(replace(m, start_beats=m.start_beats + added) for m in metres[1:]))
    onsets = beats_at(notes.onset_seconds).clip(0)
    retimed = notes.changed(
        remark,
        onset_beats=onsets,
        duration_beats=(beats_at(notes.end_seconds) - onsets).clip(0),
        sustained_beats=(beats_at(notes.sustained_end_seconds) - onsets).clip(0),
        tempo=tempo,
        metres=metres,
    )
    return replace(retimed, bars_are="found")


def _starting_at_zero(tempo: TempoMap, start_seconds: float) -> TempoMap:
    """With a first beat that is longer by the moment before it."""
    later = tempo.moved(-1)
    first = 60 / (start_seconds + tempo.seconds(np.ones(1)))
    return TempoMap(np.append(0, later.start_beats + 1), np.append(first, later.bpm))


def on_found_beats(
    notes: Notes, seconds: np.ndarray, metres: tuple[Metre, ...], first_beat: float = 0
) -> Notes:
    remark = (
        "its notes don't follow its bars, so beats were found from the playing: "
        f"{metres[-1]} at about {60 / np.median(np.diff(seconds)):.0f} bpm"
    )
    return _on_beats(notes, seconds, metres, first_beat, remark)


def shifted(notes: Notes, beats: float) -> Notes:
    """With every bar line so many beats later. It has one metre."""
    beats %= notes.metres[0].bar_beats
    seconds = notes.tempo.seconds(beats + np.arange(notes.bar_lines_beats[-1] + 2))
    remark = f"its bars start {round(beats, 2):g} beats after its bar lines, so these were moved"
    moved = _on_beats(notes, seconds, notes.metres, 0, remark)
    return replace(moved, tempo=replace(moved.tempo, assumed=notes.tempo.assumed))


def metres_of(places: np.ndarray, bar_beats: int) -> tuple[Metre, ...]:
    """For beats with these numbers in their bars, from the start of the first one's bar."""
    lines = np.append(0, np.flatnonzero(places[1:] == 0) + 1 + places[0])
    metres: list[Metre] = []
    for line, length in zip(lines.tolist(), [*np.diff(lines).tolist(), bar_beats], strict=True):
        if not metres or length != metres[-1].numerator:
            metres.append(Metre(length, 4, line))
    return tuple(metres)


def in_four_four(notes: Notes) -> Notes:
    """A groove in 2/4, 6/8 or 12/8 as it would be written in 4/4. Any other stays as it is."""
    written = {str(metre) for metre in notes.metres}
    if written != {"2/4"} and not written <= {"6/8", "12/8"}:
        return notes
    scale = 1 if written == {"2/4"} else 2 / 3
    # Short bars are paired from the first whole one.
    delay = scale * notes.bar_lines_beats[notes.first_full_bar] % 4
    tempo = TempoMap(notes.tempo.start_beats * scale, notes.tempo.bpm * scale, notes.tempo.assumed)
    return notes.changed(
        onset_beats=scale * notes.onset_beats + delay,
        duration_beats=scale * notes.duration_beats,
        sustained_beats=scale * notes.sustained_beats,
        tempo=tempo.moved(delay),
        metres=(Metre(),),
    )
