"""The one MIDI reader, and its inverse. Notes on the drum channel (10) are read."""

from pathlib import Path
from typing import IO, Any

import numpy as np
import symusic

from encoders.errors import InputError, naming
from encoders.notes import Metre, Notes, TempoMap

MAX_FILE_BYTES = 16 * 2**20
MAX_NOTES = 1_000_000
DEFAULT_BPM = 120

# Divisible by 8 and by 27, so that every position the grammar can reach is a whole tick.
WRITTEN_TICKS_PER_BEAT = 1080


def read_midi(path: Path) -> Notes:
    with naming(path):
        try:
            with path.open("rb") as stream:
                return read_midi_stream(stream)
        except OSError as error:
            raise InputError(f"{error.strerror}; give the path of a MIDI file") from None


def read_midi_stream(stream: IO[bytes]) -> Notes:
    score = _load(stream.read(MAX_FILE_BYTES + 1))
    columns = _drum_columns(score)
    return Notes.arrange(
        columns["time"] / score.tpq,
        columns["duration"] / score.tpq,
        columns["pitch"],
        columns["velocity"],
        _tempo_map(score),
        _metres(score),
    )


def write_midi(notes: Notes, path: Path) -> None:
    path.write_bytes(to_score(notes).dumps_midi())


def to_score(notes: Notes) -> Any:
    """The notes as a symusic score with one drum track."""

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
    track: Any = symusic.Track("Drums", is_drum=True)
    track.notes = symusic.Note.from_numpy(
        ticks(notes.onset_beats),
        np.maximum(ticks(notes.duration_beats), 1),
        notes.pitch.astype(np.int8),
        notes.velocity.astype(np.int8),
    )
    score.tracks.append(track)
    return score


def _load(content: bytes) -> Any:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MB; split it")
    if not content:
        raise InputError("the file is empty; export or download it again")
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
    return score


def _drum_columns(score: Any) -> dict[str, np.ndarray]:
    drums = [track.notes for track in score.tracks if track.is_drum and len(track.notes)]
    if not drums and score.note_num():
        raise InputError("no drums: nothing is on MIDI channel 10; move the drum part there")
    if not drums:
        raise InputError("no notes, or none that has a note-off; export it again with both")
    if sum(map(len, drums)) > MAX_NOTES:
        raise InputError(f"more than the limit of {MAX_NOTES:,} notes; split it")
    parts = [notes.numpy() for notes in drums]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if any(column.min() < 0 for column in columns.values()):
        raise InputError("a note's time, pitch or velocity is out of range; export it again")
    return columns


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
        if numerator <= 0 or denominator <= 0:
            raise InputError(f"it has a metre of {numerator}/{denominator}; export it again")
        metre = Metre(numerator, denominator, tick / score.tpq)
        if not metres or str(metre) != str(metres[-1]):
            metres.append(metre)
    return tuple(metres)
