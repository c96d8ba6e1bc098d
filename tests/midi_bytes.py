"""MIDI files written byte by byte, with the quirks that no library would write."""

from encoders.reading.reader import parse_notes

END = b"\xff\x2f\x00"
BEAT = 96


def number(value):
    sevens = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)][::-1]
    return bytes([seven | 0x80 for seven in sevens[:-1]] + sevens[-1:])


def track(*events, end=END, extra_length=0):
    """Each event is a beat and its bytes."""
    body, now = b"", 0
    for beat, data in sorted(events, key=lambda event: event[0]):
        body += number(round(beat * BEAT) - now) + bytes(data)
        now = round(beat * BEAT)
    body += b"\0" + end if end else b""
    return b"MTrk" + (len(body) + extra_length).to_bytes(4) + body


def smf(*chunks, format=1, tracks=None):
    count = sum(chunk.startswith(b"MTrk") for chunk in chunks) if tracks is None else tracks
    header = b"MThd" + (6).to_bytes(4) + format.to_bytes(2) + count.to_bytes(2) + BEAT.to_bytes(2)
    return header + b"".join(chunks)


def on(beat, pitch, channel=0, velocity=80):
    return beat, [0x90 + channel, pitch, velocity]


def off(beat, pitch, channel=0):
    return beat, [0x80 + channel, pitch, 0]


def played(notes, channel=0, beats=0.25):
    """`notes` are (beat, pitch)."""
    ends = [off(beat + beats, pitch, channel) for beat, pitch in notes]
    return ends + [on(beat, pitch, channel) for beat, pitch in notes]


def meta(beat, kind, data):
    return beat, bytes([0xFF, kind]) + number(len(data)) + bytes(data)


def sysex(beat, text, status=0xF0):
    data = bytes.fromhex(text)
    return beat, bytes([status]) + number(len(data)) + data


def notes_of(*chunks, instrument=None, part=None, **header):
    return parse_notes(smf(*chunks, **header), "a.mid", instrument, part)


def rows(notes):
    columns = notes.onset_beats, notes.duration_beats, notes.pitch
    return list(zip(*(column.tolist() for column in columns), strict=True))
