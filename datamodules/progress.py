"""Progress of long work on a corpus. Work that ends within seconds shows none."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar

QUIET_SECONDS, TERMINAL_SECONDS, LOG_SECONDS = 5.0, 0.5, 30.0
listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
"""Takes the lines in place of standard error."""


def with_progress[Item](items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    tell, width = listener.get(), 0
    is_live = bool(tell) or sys.stderr.isatty()
    due = time.monotonic() + QUIET_SECONDS
    for done, item in enumerate(items):
        if time.monotonic() >= due:
            due = time.monotonic() + (TERMINAL_SECONDS if is_live else LOG_SECONDS)
            line = f"{what}: {done / total:.0%}"
            if tell:
                tell(line)
            else:
                print(line, end="\r" if is_live else "\n", file=sys.stderr, flush=True)
                width = len(line) * is_live
        yield item
    if width:
        print(" " * width, end="\r", file=sys.stderr)
