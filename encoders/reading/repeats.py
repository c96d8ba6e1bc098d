"""The order in which a score's measures are played.

music21's own expansion gives up on the unbalanced signs and short brackets of ordinary lead sheets.
"""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

MAX_PASSES = 100


class Signs(NamedTuple):
    starts_repeat: bool
    passes: int
    """How often the section that ends with this measure is played, or 0."""


class Bracket(NamedTuple):
    """A first, second or later ending, from measure `start` to just before `end`."""

    start: int
    end: int
    numbers: list[int]


class _Ending(NamedTuple):
    passes: tuple[int, ...]
    last_pass: int
    """Of its section."""


def played_order(measures: Sequence[Signs], brackets: Sequence[Bracket]) -> Iterator[int]:
    """Every measure comes at least once."""
    endings = _endings(measures, sorted(brackets))
    place, start, current_pass = 0, 0, 1
    while place < len(measures):
        signs, ending = measures[place], endings.get(place)
        earlier = endings.get(place - 1)
        in_later_ending = ending and (ending.passes[0] > 1 or ending == earlier)
        if place > start and (signs.starts_repeat or earlier) and not in_later_ending:
            start, current_pass = place, 1
        place += 1
        if ending and current_pass not in ending.passes:
            continue
        yield place - 1
        last_pass = ending.last_pass if ending else min(signs.passes, MAX_PASSES)
        if signs.passes and current_pass < last_pass:
            place, current_pass = start, current_pass + 1
        elif signs.passes:
            start, current_pass = place, 1


def _endings(measures: Sequence[Signs], brackets: list[Bracket]) -> dict[int, _Ending]:
    """For each measure in an ending."""
    sections: list[list[Bracket]] = []
    follows = -1
    for bracket, after in zip(brackets, [*brackets[1:], None], strict=False):
        end = _repeat_sign(measures, bracket, after)
        if bracket.start == follows:
            sections[-1].append(bracket._replace(end=end or bracket.end))
        elif end:
            sections.append([bracket._replace(end=end)])
        follows = end or -1
    endings: dict[int, _Ending] = {}
    for section in sections:
        numbers = sorted(number for bracket in section for number in bracket.numbers)
        # The numbers often lie. Unless they count each pass once, the endings go by their order.
        by_order = numbers != list(range(1, len(numbers) + 1)) or not all(
            b.numbers for b in section
        )
        counter = count(1)
        passes = [
            tuple(islice(counter, len(b.numbers) or 1) if by_order else sorted(b.numbers))
            for b in section
        ]
        last_pass = max(map(max, passes))
        if len(section) == 1 or (by_order and measures[section[-1].end - 1].passes):
            last_pass += 1  # its last ending turns back too, and is then passed over
        for bracket, own in zip(section, passes, strict=True):
            endings |= dict.fromkeys(range(bracket.start, bracket.end), _Ending(own, last_pass))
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
