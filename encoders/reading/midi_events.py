"""A standard MIDI file's events, as arrays.

Nearly all events are a delta time, perhaps a status, and two data bytes. A regular expression skips
over runs of those, the few others are rewritten into that shape, and NumPy decodes all at once.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from encoders.errors import InputError

NOTE_OFF, NOTE_ON, CONTROLLER, PROGRAM, PRESSURE = 0x80, 0x90, 0xB0, 0xC0, 0xD0
SYSEX, PACKET, META = 0xF0, 0xF7, 0xFF
NAME, PORT, END_OF_TRACK, TEMPO, METRE = 0x03, 0x21, 0x2F, 0x51, 0x58
PATTERNS_FORMAT = 2

_NUMBER = re.compile(rb"[\x80-\xff]{0,3}[\x00-\x7f]")
_PLAIN_EVENTS = re.compile(
    rb"(?:[\x80-\xff]{0,3}+[\x00-\x7f][\x80-\xbf\xe0-\xef]?+[\x00-\x7f][\x00-\x7f]){1,4096}"
)
_TRACK, _END = b"MTrk", bytes([META, END_OF_TRACK, 0])
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_PLACEHOLDER = bytes([META, 0, 0])


class Message(NamedTuple):
    """A meta event, or a whole system-exclusive message."""

    track: int
    tick: int
    kind: int
    data: bytes


@dataclass(frozen=True)
class Events:
    """The channel events, in the order of the file, and the other messages."""

    format: int
    ticks_per_beat: int
    track: np.ndarray
    tick: np.ndarray
    status: np.ndarray
    number: np.ndarray
    """Of the pitch, the controller or the program."""
    value: np.ndarray
    messages: list[Message]
    track_ticks: np.ndarray
    """Each track's length."""


class _Chunk(NamedTuple):
    events: bytes
    """All in the plain shape. Each message has a placeholder, which keeps its time."""
    messages: list[tuple[int, bytes]]
    has_end: bool


def read_events(content: bytes) -> Events:
    if content.startswith(b"RIFF") and content[8:16] == b"RMIDdata":  # as Windows wraps it
        content = content[20:]
    if not content.startswith(b"MThd"):
        raise InputError(
            f"not a standard MIDI file (it starts with {repr(content[:16])[1:]}, not 'MThd'); "
            "export or download it again as MIDI"
        )
    format, stated_tracks, ticks_per_beat = (
        int.from_bytes(content[at : at + 2]) for at in (8, 10, 12)
    )
    if ticks_per_beat >= 0x8000:
        raise InputError("timed in SMPTE frames, so it has no beats; export it with a tempo map")
    tracks = _tracks(content)
    if len(tracks) < max(stated_tracks, 1):
        raise InputError(
            f"it is cut short, with {len(tracks)} of its {max(stated_tracks, 1)} tracks; "
            "download or export it again"
        )
    if ticks_per_beat == 0:
        raise InputError("it has zero ticks per quarter note; export it again")
    return _decode(tracks, format, ticks_per_beat)


def _tracks(content: bytes) -> list[_Chunk]:
    tracks, chunk = [], 14
    while 0 <= chunk <= len(content) - 8:
        start = chunk + 8
        end = start + int.from_bytes(content[chunk + 4 : start])
        is_right = end == len(content) or content.startswith(_TRACK, end)
        following = end if is_right else content.find(_TRACK, chunk + 1)
        if content.startswith(_TRACK, chunk):
            # A length that leads to no track may be wrong. Then the end-of-track event decides.
            track = _scan(content, start, following if following >= 0 else len(content))
            if not is_right and not (track and track.has_end):
                track = _scan(content, start, end) if end <= len(content) else None
                following = content.find(_TRACK, end)
            if track is None:
                raise InputError("the MIDI data is cut short or damaged; export it again")
            tracks.append(track)
        chunk = following
    return tracks


def _scan(content: bytes, place: int, end: int) -> _Chunk | None:
    """None if the bytes stop in the middle of an event, or make no sense."""
    events, messages = bytearray(b"\0" + _PLACEHOLDER), [(META, b"")]  # marks the track's start
    running = 0
    while place < end:
        takes_two_bytes = running and running & 0xF0 not in (PROGRAM, PRESSURE)
        if takes_two_bytes and (run := _PLAIN_EVENTS.match(content, place, end)):
            events += run[0]
            place = run.end()
            if place == end:
                break
        delta = _NUMBER.match(content, place, end)
        if not delta or delta.end() == end:
            return None
        place, status = delta.end(), content[delta.end()]
        if status < SYSEX:
            # Running status outlives meta events and SysEx, as in the files of some programs.
            if status < NOTE_OFF and not running:
                return None
            head = b""
            if status >= NOTE_OFF:
                running, head, place = status, bytes([status]), place + 1
            size = 1 if running & 0xF0 in (PROGRAM, PRESSURE) else 2
            data = bytes(min(byte, 127) for byte in content[place : place + size])
            events += delta[0] + head + data.ljust(2, b"\0")
            place += size
            continue
        events += delta[0] + _PLACEHOLDER
        if status not in (SYSEX, PACKET, META):
            messages.append((status, b""))
            place += 1 + _SYSTEM_DATA_BYTES.get(status, 0)
            continue
        place += 2 if status == META else 1
        kind = content[place - 1] if place <= end else META
        # Some files go on after an end of track, and end with another.
        if kind == END_OF_TRACK and not content.endswith(_END, place, end):
            return _Chunk(bytes(events), [*messages, (kind, b"")], True)
        if not (length := _NUMBER.match(content, place, end)):
            return None
        place = length.end() + _number(length[0])
        messages.append((kind, content[length.end() : place]))
    return _Chunk(bytes(events), messages, False) if place == end else None


def _number(sevens: bytes) -> int:
    number = 0
    for byte in sevens:
        number = number << 7 | byte & 0x7F
    return number


def _decode(tracks: list[_Chunk], format: int, ticks_per_beat: int) -> Events:
    stream = np.frombuffer(b"".join(track.events for track in tracks), np.uint8)
    # Each event has three bytes under 128: the last of its delta time, and its data.
    delta_end, first, second = np.flatnonzero(stream < 0x80).reshape(-1, 3).T
    delta = stream[delta_end].astype(np.int64)
    longer, place = np.arange(1, len(delta)), delta_end[1:] - 1
    for shift in (7, 14, 21):
        goes_on = stream[place] >= 0x80
        longer, place = longer[goes_on], place[goes_on]
        delta[longer] |= (stream[place] & 0x7F).astype(np.int64) << shift
        place = place - 1
    status, tick = stream[first - 1], delta.cumsum()

    placeholders = np.flatnonzero(status == META)
    sizes = [len(track.messages) for track in tracks]
    starts = placeholders[np.cumsum([0, *sizes[:-1]])]
    counts = np.append(starts[1:], len(tick)) - starts
    track = np.arange(len(tracks)).repeat(counts)
    tick -= tick[starts].repeat(counts)
    messages = zip(
        track[placeholders].tolist(),
        tick[placeholders].tolist(),
        (message for own in tracks for message in own.messages),
        strict=True,
    )
    kept = np.flatnonzero(status != META)
    status = status[kept]
    stated = np.maximum.accumulate(np.arange(len(kept)) * (status >= NOTE_OFF))
    return Events(
        format,
        ticks_per_beat,
        track[kept],
        tick[kept],
        status[stated],
        stream[first[kept]],
        stream[second[kept]],
        _join_packets([Message(number, at, *message) for number, at, message in messages]),
        tick[starts + counts - 1],
    )


def _join_packets(messages: list[Message]) -> list[Message]:
    joined: list[Message] = []
    packets: list[bytes] = []
    for message in messages:
        if message.kind not in (SYSEX, PACKET):
            joined.append(message)
            continue
        if message.kind == SYSEX:
            packets.clear()
        packets.append(message.data)
        if message.data.endswith(bytes([PACKET])):
            data = b"".join(packets).removeprefix(bytes([SYSEX]))
            joined.append(message._replace(kind=SYSEX, data=data))
            packets.clear()
    return joined
