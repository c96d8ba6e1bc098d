"""Standard MIDI files to notes, and back."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import symusic

from encoders.errors import InputError
from encoders.notes import DEFAULT_BPM, MAX_NOTES, Metre, Notes, TempoMap
from encoders.parts import choose_tracks, note_columns
from encoders.settings import Instrument

MAX_METRE_NUMBER = 64

# Divisible by 8 and by 27, so that every position the grammar can reach is a whole tick.
WRITTEN_TICKS_PER_BEAT = 1080


def parse_midi(content: bytes, instrument: Instrument | None, track: str | None = None) -> Notes:
    score = _load(content)
    tracks, instrument, remarks = choose_tracks(score, instrument, track)
    columns = note_columns(tracks)
    metres, delay = _complete_pick_up(_metres(score))
    notes = Notes.arrange(
        columns["time"] / score.tpq + delay,
        columns["duration"] / score.tpq,
        columns["pitch"],
        columns["velocity"],
        _tempo_map(score).moved(delay) if delay else _tempo_map(score),
        metres,
        instrument,
    )
    return replace(notes, ticks_per_beat=score.tpq, remarks=remarks)


def write_midi(notes: Notes, path: Path) -> None:
    path.write_bytes(to_score(notes).dumps_midi())


def to_score(notes: Notes) -> Any:
    """The notes as a symusic score with one track."""

    def ticks(beats: Any) -> Any:
        return np.rint(beats * WRITTEN_TICKS_PER_BEAT).astype(np.int32)

    score: Any = symusic.Score(WRITTEN_TICKS_PER_BEAT)
    for start, bpm in zip(notes.tempo.start_beats, notes.tempo.bpm, strict=True):
        score.tempos.append(symusic.Tempo(int(ticks(start)), mspq=round(60e6 / bpm)))
    for metre in notes.metres:
        tick = int(ticks(metre.start_beats))
        score.time_signatures.append(
            symusic.TimeSignature(tick, metre.numerator, metre.denominator)
        )
    track: Any = symusic.Track(is_drum=notes.instrument == "drums")
    track.notes = symusic.Note.from_numpy(
        ticks(notes.onset_beats),
        np.maximum(ticks(notes.duration_beats), 1),
        notes.pitch.astype(np.int8),
        notes.velocity.astype(np.int8),
    )
    score.tracks.append(track)
    return score


def _load(content: bytes) -> Any:
    if content.startswith(b"RIFF") and content[8:16] == b"RMIDdata":  # as Windows wraps it
        content = content[20:]
    if not content.startswith(b"MThd"):
        raise InputError(
            f"not a standard MIDI file (it starts with {repr(content[:16])[1:]}, not 'MThd'); "
            "export or download it again as MIDI"
        )
    if content[12:13] >= b"\x80":
        raise InputError("timed in SMPTE frames, so it has no beats; export it with a tempo map")
    try:
        score: Any = symusic.Score.from_midi(content)
    except (RuntimeError, ValueError, IndexError, OverflowError):
        raise InputError("the MIDI data is cut short or damaged; export it again") from None
    if score.tpq == 0:
        raise InputError("it has zero ticks per quarter note; export it again")
    if score.note_num() > MAX_NOTES:
        raise InputError(f"more than the limit of {MAX_NOTES:,} notes; split it")
    return score


def _tempo_map(score: Any) -> TempoMap:
    changes = {tempo.time: tempo.mspq for tempo in score.tempos if tempo.time >= 0}
    if not changes:
        return TempoMap.constant(DEFAULT_BPM, assumed=True)
    if min(changes.values()) <= 0:
        raise InputError("it has a tempo of zero; set a tempo and export it again")
    ticks, microseconds = np.array(sorted(({0: 60e6 / DEFAULT_BPM} | changes).items())).T
    return TempoMap(ticks / score.tpq, 60e6 / microseconds)


def _metres(score: Any) -> tuple[Metre, ...]:
    stated = {
        signature.time: (signature.numerator, signature.denominator)
        for signature in score.time_signatures
        if signature.time >= 0
    }
    metres: list[Metre] = []
    for tick, (numerator, denominator) in sorted(({0: (4, 4)} | stated).items()):
        if not (0 < numerator <= MAX_METRE_NUMBER and 0 < denominator <= MAX_METRE_NUMBER):
            raise InputError(f"it has a metre of {numerator}/{denominator}; export it again")
        metre = Metre(numerator, denominator, tick / score.tpq)
        if not metres or str(metre) != str(metres[-1]):
            metres.append(metre)
    return tuple(metres)


def _complete_pick_up(metres: tuple[Metre, ...]) -> tuple[tuple[Metre, ...], float]:
    """Editors save a pick-up as one short bar in a metre of its own. Make it end a whole bar.

    Returns the metres, and the beats by which everything comes later.
    """
    if len(metres) < 2:
        return metres, 0
    first, main, *later = metres
    delay = main.bar_beats - main.start_beats
    lasts = not later or later[0].start_beats - main.start_beats >= 2 * main.bar_beats
    if main.start_beats > first.bar_beats or delay <= 0 or not lasts:
        return metres, 0
    moved = [replace(metre, start_beats=metre.start_beats + delay) for metre in later]
    return (replace(main, start_beats=0.0), *moved), delay
