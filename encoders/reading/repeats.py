"""The order in which a score's measures are played.

music21's own expansion gives up on the unbalanced signs and short brackets of ordinary lead sheets.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_PASSES = 8


class Signs(NamedTuple):
    starts_repeat: bool
    passes: int
    """How often the section that ends with this measure is played, or 0."""


class Bracket(NamedTuple):
    """A first, second or later ending, from measure `start` to just before `end`."""

    start: int
    end: int
    numbers: list[int]


def played_order(measures: Sequence[Signs], brackets: Sequence[Bracket]) -> Iterator[int]:
    """Every measure comes at least once."""
    endings = _endings(measures, sorted(brackets))
    place, start, current_pass = 0, 0, 1
    while place < len(measures):
        signs, ending = measures[place], endings.get(place)
        earlier = endings.get(place - 1)
        in_later_ending = ending and (ending.start > 1 or ending == earlier)
        if place > start and (signs.starts_repeat or earlier) and not in_later_ending:
            start, current_pass = place, 1
        place += 1
        if ending and current_pass not in ending:
            continue
        yield place - 1
        if signs.passes and (ending or current_pass < min(signs.passes, MAX_PASSES)):
            place, current_pass = start, current_pass + 1
        elif signs.passes:
            start, current_pass = place, 1


def _endings(measures: Sequence[Signs], brackets: list[Bracket]) -> dict[int, range]:
    """The passes of each measure in an ending. They go by order, as their numbers often lie."""
    endings: dict[int, range] = {}
    next_pass, follows = 1, -1
    for bracket, after in zip(brackets, [*brackets[1:], None], strict=False):
        end = _repeat_sign(measures, bracket, after)
        next_pass = next_pass if bracket.start == follows else 1
        if end or next_pass > 1:
            passes = range(next_pass, next_pass + min(len(bracket.numbers) or 1, MAX_PASSES))
            endings |= dict.fromkeys(range(bracket.start, end or bracket.end), passes)
            next_pass = passes.stop
        follows = end or -1
    return endings


def _repeat_sign(measures: Sequence[Signs], bracket: Bracket, after: Bracket | None) -> int:
    """Where an ending turns back, or 0. Its bracket may cover only its first measure."""
    for place in range(bracket.start, after.start if after else len(measures)):
        if place > bracket.start and measures[place].starts_repeat:
            break
        if measures[place].passes:
            leads_on = after is not None and after.start == place + 1
            return (place + 1) * (place < bracket.end or leads_on or 1 in bracket.numbers)
    return 0
