"""What a MIDI channel was set to when each of its notes began: its program, and whether a kit."""

import re
from typing import NamedTuple

import numpy as np

from encoders.reading.midi_events import CONTROLLER, PORT, PROGRAM, SYSEX, Events

BANK, SUSTAIN, RESET = 0, 64, 121
DRUM_CHANNEL = 9
GM2_KITS, GM2_MELODIC, XG_KITS = 120, 121, (126, 127)

_GS_RESET = re.compile(rb"\x41.\x42\x12[\x00\x40]\x00\x7f", re.DOTALL)
_GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_XG_ON = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00\x7e")
_XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
_CHANNEL_OF_GS_PART = (9, *range(9), *range(10, 16))
_UNSET = -1


class Changes(NamedTuple):
    """Of one setting of one channel, in order of time."""

    tick: np.ndarray
    value: np.ndarray
    event: np.ndarray | None
    """Their places in the file, if they are on the track of the notes that they apply to."""

    def at(self, tick: np.ndarray, event: np.ndarray, unset: int | np.ndarray) -> np.ndarray:
        times, wanted = (self.tick, tick) if self.event is None else (self.event, event)
        so_far = np.searchsorted(times, wanted, side="right")
        return np.where(so_far, np.append(0, self.value)[so_far], unset)


_NO_CHANGES = Changes(np.empty(0, int), np.empty(0, int), None)


class Channels:
    """A track goes by its own messages. Until it has one of a kind, other tracks' apply.

    That suits both a file with a set-up track and a DAW's, which has all tracks on channel 1.
    """

    def __init__(self, events: Events) -> None:
        self.events = events
        self._port = np.zeros(len(events.track_ticks), int)
        exclusive = []
        for message in events.messages:
            if message.kind == PORT and message.data:
                self._port[message.track] = message.data[0]
            elif message.kind == SYSEX:
                exclusive.append(message)
        is_gs = any(_GS_RESET.match(message.data) for message in exclusive)
        self._is_xg = any(_XG_ON.match(message.data) for message in exclusive)
        # In GS, XG's banks of kits hold the melodic sounds of the MT-32.
        self._kit_banks = (GM2_KITS, *(XG_KITS if self._is_xg or not is_gs else ()))
        self._modes: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for track, tick, _, data in exclusive:
            if found := _GS_RHYTHM_PART.match(data):
                channel = _CHANNEL_OF_GS_PART[found[1][0] & 0xF]
            elif found := _XG_PART_MODE.match(data):
                channel = found[1][0]
            else:
                continue
            self._modes.setdefault((self._port[track], channel), []).append((tick, found[2][0]))
        kind = events.status & 0xF0
        controllers = np.flatnonzero(kind == CONTROLLER)
        self._programs = self._grouped(np.flatnonzero(kind == PROGRAM), events.number)
        number = events.number[controllers]
        self._banks = self._grouped(controllers[number == BANK], events.value)
        moves = controllers[(number == SUSTAIN) | (number == RESET)]
        self._pedals = self._grouped(moves, events.value * (events.number != RESET))
        # A track's reset alone does not make the channel's pedal its own.
        self._pedals = {key: own for key, own in self._pedals.items() if own.value.any()}

    def programs(self, track: int, channel: int, notes: np.ndarray) -> np.ndarray:
        """`notes` are the places of note-ons among the events."""
        return self._in_force(self._programs, track, channel, notes, 0)

    def kits(self, track: int, channel: int, notes: np.ndarray) -> np.ndarray:
        tick = self.events.tick[notes]
        is_kit = np.full(len(notes), channel == DRUM_CHANNEL)
        if modes := self._modes.get((self._port[track], channel)):
            ticks, values = np.array(sorted(modes, key=lambda mode: mode[0])).T
            is_kit = Changes(ticks, values, None).at(tick, notes, channel == DRUM_CHANNEL) > 0
        if self._banks:
            bank = self._in_force(self._banks, track, channel, notes, _UNSET)
            is_kit = (is_kit | np.isin(bank, self._kit_banks)) & (bank != GM2_MELODIC)
        return is_kit

    def has_xg_sounds(self, track: int, channel: int) -> bool:
        banks = self._of(self._banks, track, channel).value
        return self._is_xg or (XG_KITS[1] in self._kit_banks and XG_KITS[1] in banks)

    def pedal(self, track: int, channel: int) -> Changes:
        return self._of(self._pedals, track, channel)

    def _in_force(
        self,
        changes: dict[tuple[int, ...], Changes],
        track: int,
        channel: int,
        notes: np.ndarray,
        unset: int,
    ) -> np.ndarray:
        tick, port = self.events.tick[notes], self._port[track]
        shared = changes.get((port, channel), _NO_CHANGES).at(tick, notes, unset)
        own = changes.get((port, channel, track))
        return own.at(tick, notes, shared) if own else shared

    def _of(self, changes: dict[tuple[int, ...], Changes], track: int, channel: int) -> Changes:
        port = self._port[track]
        return changes.get((port, channel, track)) or changes.get((port, channel), _NO_CHANGES)

    def _grouped(self, chosen: np.ndarray, values: np.ndarray) -> dict[tuple[int, ...], Changes]:
        """By port and channel, and by port, channel and track."""
        if not len(chosen):
            return {}
        events, grouped = self.events, {}
        rows: dict[tuple[int, ...], list[int]] = {}
        tracks = events.track[chosen]
        facts = chosen, self._port[tracks], events.status[chosen] & 0xF, tracks
        for event, port, channel, track in zip(*(fact.tolist() for fact in facts), strict=True):
            rows.setdefault((port, channel), []).append(event)
            rows.setdefault((port, channel, track), []).append(event)
        for key, listed in rows.items():
            own = np.array(listed)
            own = own[np.argsort(events.tick[own], kind="stable")]
            grouped[key] = Changes(events.tick[own], values[own], own if len(key) == 3 else None)
        return grouped
