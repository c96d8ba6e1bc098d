"""Work on many files or tracks, on all cores where that repays starting the processes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import batched, chain

import joblib

from datamodules.progress import with_progress

SECONDS_PER_PROCESS = 3.0
SECONDS_AT_ONCE = 0.3


def each[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], count: int, seconds: float, what: str
) -> Iterator[Result]:
    """In order. `seconds` is about how long all of it takes on one core."""
    processes = min(joblib.cpu_count(), 1 + int(seconds / SECONDS_PER_PROCESS))
    if processes == 1:
        return with_progress(map(work, items), count, what)
    size = max(int(count * SECONDS_AT_ONCE / seconds), 1)
    jobs = (joblib.delayed(_all)(work, some) for some in batched(items, size, strict=False))
    parts = joblib.Parallel(
        processes, return_as="generator", max_nbytes=None, idle_worker_timeout=2
    )
    return with_progress(chain.from_iterable(parts(jobs)), count, what)


def _all[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(map(work, items))
