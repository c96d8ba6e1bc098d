"""A score's measures, of all parts together, laid out in bars as they are played."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

from encoders.errors import InputError
from encoders.notes import MAX_BARS
from encoders.reading.musicxml_parts import FREE_TIME, TICKS, Barline, Measure, Part
from encoders.reading.repeats import Bracket, Signs, played_order

ROUNDING = TICKS // 16  # durations that don't quite add up
FINEST_DENOMINATOR = 64


@dataclass(frozen=True)
class Stretch:
    """A measure, or the piece of one up to or from a repeat sign in its middle."""

    measure: int
    start: int
    end: int
    metre: tuple[int, int]
    is_implicit: bool
    is_last: bool
    """Whether the measure ends with it."""
    signs: Signs = Signs(False, 0)  # noqa: RUF009

    @property
    def length(self) -> int:
        return self.end - self.start

    def holds(self, place: int) -> bool:
        return self.start <= place and (place < self.end or self.is_last)


class Bar(NamedTuple):
    metre: tuple[int, int]
    stretches: list[tuple[int, Stretch]]
    """Each with its place in the bar."""


def full_length(metre: tuple[int, int]) -> int:
    return 4 * TICKS * metre[0] // metre[1]


def played_bars(parts: Sequence[Part]) -> list[Bar]:
    stretches, brackets = _with_signs(*_written(parts))
    order = played_order([stretch.signs for stretch in stretches], brackets)
    played = [stretches[number] for number in islice(order, MAX_BARS + 1)]
    if len(played) > MAX_BARS:
        raise InputError(f"past the limit of {MAX_BARS:,} bars; split it")
    return list(_bars(played))


def _written(parts: Sequence[Part]) -> tuple[list[Stretch], list[list[Barline]]]:
    """The stretches, and each measure's signs."""
    columns: list[list[Measure]] = [[] for _ in range(max(len(p.measures) for p in parts))]
    for part in parts:
        for column, measure in zip(columns, part.measures, strict=False):
            column.append(measure)
    stretches: list[Stretch] = []
    barlines: list[list[Barline]] = []
    metre = FREE_TIME
    for number, measures in enumerate(columns):
        metre = next((measure.metre for measure in measures if measure.metre), metre)
        own = max((measure.barlines for measure in measures), key=len)
        may_be_short = not number or measures[0].is_implicit or bool(own or barlines[-1])
        length = _length(measures, metre, may_be_short)
        barlines.append(own)
        cuts = sorted({line.place for line in own if ROUNDING < line.place < length - ROUNDING})
        kind = _fitting(length, 4) if metre == FREE_TIME else metre
        stretches += [
            Stretch(number, start, end, kind, measures[0].is_implicit, end == length)
            for start, end in pairwise([0, *cuts, length])
        ]
    return stretches, barlines


def _length(measures: list[Measure], metre: tuple[int, int], may_be_short: bool) -> int:
    """A resting part fills its measure even in a pick-up, and only notes make a bar over-full."""
    playing = [measure for measure in measures if measure.notes and may_be_short] or measures
    length, full = max(measure.length for measure in playing), full_length(metre)
    if metre == FREE_TIME:
        return length or 4 * TICKS
    heard = (note for measure in playing for note in measure.notes if not note.is_hidden)
    last_end = max((note.onset + note.duration for note in heard), default=0)
    if not length or (length >= full - ROUNDING and last_end <= full + ROUNDING):
        return full
    return length


def _with_signs(
    stretches: list[Stretch], barlines: list[list[Barline]]
) -> tuple[list[Stretch], list[Bracket]]:
    starts, passes, is_open = set(), {}, False
    brackets: list[Bracket] = []
    for number, stretch in enumerate(stretches):
        for line in barlines[stretch.measure]:
            at_start = abs(line.place - stretch.start) <= ROUNDING
            at_end = line.place >= stretch.end - ROUNDING and stretch.holds(line.place - ROUNDING)
            ends_measure = at_end and stretch.is_last
            if line.repeat == "forward" and (at_start or ends_measure):
                starts.add(number if at_start else number + 1)
            # A closing sign that stands before the notes of its measure still closes that measure.
            closes = at_end or (not line.place and stretch.is_last)
            if line.repeat == "backward" and closes:
                passes[number] = max(line.times, 1)
            if line.ending == "start" and at_start:
                brackets.append(Bracket(number, number + 1, line.ending_numbers))
                is_open = True
            elif line.ending in ("stop", "discontinue") and closes and is_open:
                brackets[-1], is_open = brackets[-1]._replace(end=number + 1), False
    signed = [
        replace(stretch, signs=Signs(number in starts, passes.get(number, 0)))
        for number, stretch in enumerate(stretches)
    ]
    return signed, brackets


def _bars(played: list[Stretch]) -> Iterator[Bar]:
    """Short measures that fit one bar share it, as on both sides of a repeat sign.

    One that is left alone is filled up with silence: in front if it is an upbeat, or else behind.
    """
    place = 0
    while place < len(played):
        first, following = played[place], played[place + 1 : place + 2]
        metre, full = first.metre, full_length(first.metre)
        opens_score = first.measure == 0 and first.is_last and not first.start
        if opens_score and following and _is_pick_up(first, played[place + 1 : place + 3]):
            if first.length >= full:
                metre = following[0].metre
            bar = Bar(metre, [(full_length(metre) - first.length, first)])
        elif len(shared := _sharing_a_bar(played, place)) > 1:
            *early, last = shared
            starts = [sum(stretch.length for stretch in early[:n]) for n in range(len(early))]
            if (length := starts[-1] + early[-1].length + last.length) > full + ROUNDING:
                metre, full = _fitting(length, metre[1]), length
            bar = Bar(metre, [*zip(starts, early, strict=True), (full - last.length, last)])
        elif first.length > full:
            bar = Bar(_fitting(first.length, metre[1]), [(0, first)])
        else:
            opens = first.start or first.signs.starts_repeat or first.is_implicit
            is_upbeat = opens and following and not first.signs.passes
            bar = Bar(metre, [(full - first.length if is_upbeat else 0, first)])
        place += len(bar.stretches)
        yield bar


def _is_pick_up(first: Stretch, following: list[Stretch]) -> bool:
    """It is short for its metre; or its metre is its own, and short for the one that lasts."""
    if first.length < full_length(first.metre):
        return True
    main = full_length(following[0].metre)
    lasts = following[0].metre == following[-1].metre
    return first.length < main and (first.is_implicit or (lasts and first.length < main / 2))


def _sharing_a_bar(played: list[Stretch], place: int) -> list[Stretch]:
    shared, room = [played[place]], full_length(played[place].metre) - played[place].length
    for stretch in played[place + 1 : place + 8]:
        goes_on = stretch.measure == shared[-1].measure and stretch.start == shared[-1].end
        if stretch.length > room + ROUNDING and not goes_on:
            break
        shared.append(stretch)
        room -= stretch.length
    return shared


def _fitting(length: int, denominator: int) -> tuple[int, int]:
    """The metre of a bar of this length, in the largest unit that counts it."""
    while denominator < FINEST_DENOMINATOR and length % (4 * TICKS // denominator):
        denominator *= 2
    return -(-length * denominator // (4 * TICKS)), denominator
