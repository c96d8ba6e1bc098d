"""A standard MIDI file as an arrangement. A part is one channel of one track."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from encoders.errors import InputError
from encoders.notes import DEFAULT_BPM, Columns, Metre, TempoMap, check_note_count
from encoders.reading import midi_events
from encoders.reading.arrangement import Arrangement
from encoders.reading.midi_channels import Channels
from encoders.reading.midi_events import NOTE_OFF, NOTE_ON, Events, read_events
from encoders.reading.note_ends import NEVER, ends_under_pedal, pair_note_offs
from encoders.text import ENCODINGS, counted, decode

MAX_DENOMINATOR = 64
UNENDED_BEATS = 0.25
LONGEST_STRAY_BEATS = 8
PEDAL_DOWN = 64
# An XG kit has its own sounds below General MIDI's, where other kits have the hi-hat's edges.
_GM_OF_XG_PITCH = np.arange(128, dtype=np.uint8)
_GM_OF_XG_PITCH[[25, 26, 27, 28, 29, 31]] = 38  # brushes, a roll and a soft snare
_GM_OF_XG_PITCH[[22, 33, 34]] = 34, 35, 40  # the metronome's bell, a soft kick and a rim shot


def read_midi(content: bytes) -> Arrangement:
    events = read_events(content)
    if events.format == midi_events.PATTERNS_FORMAT:
        events = _one_after_another(events)
    columns, part_tracks, remarks = _notes(events)
    names = {m.track: m.data for m in reversed(events.messages) if m.kind == midi_events.NAME}
    metres, delay = _complete_pick_up(_metres(events))
    tempo = _tempo_map(events)
    return Arrangement(
        columns | {"onset_beats": columns["onset_beats"] + delay},
        tuple(_name(names.get(track, b"")) for track in part_tracks),
        tempo.moved(delay) if delay else tempo,
        metres,
        events.ticks_per_beat,
        remarks,
    )


@lru_cache(1024)
def _name(written: bytes) -> str:
    return (decode(written.strip(b"\0"), (*ENCODINGS, "latin_1")) or "").strip()


def _one_after_another(events: Events) -> Events:
    """Format 2's tracks are patterns. Each starts on the bar line after the one before it."""
    bar_ticks = np.zeros(len(events.track_ticks))
    for message in events.messages:
        if message.kind == midi_events.METRE and len(message.data) > 1:
            metre = _metre(message, events)
            bar_ticks[message.track] = metre.bar_beats * events.ticks_per_beat
    starts, bar = [0], 4.0 * events.ticks_per_beat
    for length, stated in zip(events.track_ticks.tolist(), bar_ticks.tolist(), strict=True):
        bar = stated or bar
        starts.append(starts[-1] + round(np.ceil(length / bar - 0.02) * bar))
    messages = [m._replace(tick=m.tick + starts[m.track]) for m in events.messages]
    return replace(events, tick=events.tick + np.array(starts)[events.track], messages=messages)


def _notes(events: Events) -> tuple[Columns, list[int], tuple[str, ...]]:
    """The notes, each part's track, and what had to be assumed."""
    keyed = np.flatnonzero(events.status < NOTE_ON + 16)
    is_on = (events.status[keyed] >= NOTE_ON) & (events.value[keyed] > 0)
    ons = keyed[is_on]
    if not len(ons):
        raise InputError("it has no notes; export it again with some")
    check_note_count(len(ons))
    lane = events.track[keyed] << 4 | (events.status[keyed] - NOTE_OFF) & 0xF
    longest = LONGEST_STRAY_BEATS * events.ticks_per_beat
    end = pair_note_offs(lane << 7 | events.number[keyed], events.tick[keyed], is_on, longest)
    tick, pitch, lane = events.tick[ons], events.number[ons], lane[is_on]
    unended = end == NEVER
    end = np.where(unended, tick + UNENDED_BEATS * events.ticks_per_beat, end)

    channels, sustained_end = Channels(events), end.copy()
    part, program, is_drum = np.empty(len(ons), int), np.empty_like(pitch), np.empty_like(unended)
    by_lane = np.argsort(lane, kind="stable")
    edges = (np.flatnonzero(np.diff(lane[by_lane])) + 1).tolist()
    part_tracks: list[int] = []
    for start, stop in pairwise([0, *edges, len(lane)]):
        own = by_lane[start:stop]
        track, channel = divmod(int(lane[own[0]]), 16)
        part[own] = len(part_tracks)
        part_tracks.append(track)
        program[own] = channels.programs(track, channel, ons[own])
        is_drum[own] = channels.kits(track, channel, ons[own])
        if channels.has_xg_sounds(track, channel):
            pitch[own] = np.where(is_drum[own], _GM_OF_XG_PITCH[pitch[own]], pitch[own])
        pedal, held = channels.pedal(track, channel), own[~is_drum[own]]
        if len(pedal.tick) and len(held):
            sustained_end[held] = ends_under_pedal(
                tick[held], end[held], pitch[held], pedal.tick, pedal.value >= PEDAL_DOWN
            )
    columns = {
        "onset_beats": tick / events.ticks_per_beat,
        "duration_beats": (end - tick) / events.ticks_per_beat,
        "pitch": pitch,
        "velocity": events.value[ons],
        "sustained_beats": (sustained_end - tick) / events.ticks_per_beat,
        "part": part,
        "program": program,
        "is_drum": is_drum,
    }
    remarks = []
    if count := int((unended & ~is_drum).sum()):
        remarks.append(f"a sixteenth is assumed for {counted(count, 'note')} without a note-off")
    if count := int((pitch != events.number[ons]).sum()):
        remarks.append(f"General MIDI's pitch is used for {counted(count, 'hit')} of an XG kit")
    return columns, part_tracks, tuple(remarks)


def _tempo_map(events: Events) -> TempoMap:
    changes = {
        message.tick: int.from_bytes(message.data[:3])
        for message in events.messages
        if message.kind == midi_events.TEMPO and len(message.data) > 2
    }
    if not changes:
        return TempoMap.constant(DEFAULT_BPM, assumed=True)
    if min(changes.values()) <= 0:
        raise InputError("it has a tempo of zero; set a tempo and export it again")
    ticks, microseconds = np.array(sorted(({0: 60e6 / DEFAULT_BPM} | changes).items())).T
    return TempoMap(ticks / events.ticks_per_beat, 60e6 / microseconds)


def _metres(events: Events) -> tuple[Metre, ...]:
    stated = {
        message.tick: message
        for message in events.messages
        if message.kind == midi_events.METRE and len(message.data) > 1
    }
    metres = [] if 0 in stated else [Metre()]
    for tick in sorted(stated):
        metre = _metre(stated[tick], events)
        if not metres or str(metre) != str(metres[-1]):
            metres.append(metre)
    return tuple(metres)


def _metre(message: midi_events.Message, events: Events) -> Metre:
    numerator, power = message.data[:2]
    if not numerator or 2**power > MAX_DENOMINATOR:
        raise InputError(f"it has a metre of {numerator}/{2**power:.4g}; export it again")
    return Metre(numerator, 2**power, message.tick / events.ticks_per_beat)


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
