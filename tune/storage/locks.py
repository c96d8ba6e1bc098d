"""Locks that end with the process that holds them, however it dies.

A run is alive exactly as long as its lock is held. So a killed run is noticed at once, and a slow
one is never taken for dead, which a heartbeat could not promise.
"""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout
from sqlalchemy import URL, NullPool, create_engine, text


class Locks(Protocol):
    def hold(self, name: str, wait: bool = False) -> AbstractContextManager[bool]:
        """Gives False if another holder has the lock and `wait` is off."""


class FileLocks:
    """For the workers of one machine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def hold(self, name: str, wait: bool = False) -> Iterator[bool]:
        lock = FileLock(self.folder / f"{_number(name):x}.lock")
        with suppress(Timeout):
            lock.acquire(blocking=wait)
        try:
            yield lock.is_locked
        finally:
            lock.release()


class PostgresLocks:
    """For workers anywhere: advisory locks, each on a connection of its own."""

    # The server drops the locks of a machine that has been silent for about a minute.
    _SESSION = (
        "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; "
        "SET tcp_keepalives_count = 3"
    )

    def __init__(self, url: URL) -> None:
        self.engine = create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT")

    @contextmanager
    def hold(self, name: str, wait: bool = False) -> Iterator[bool]:
        key = {"key": _number(name)}
        function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
        with self.engine.connect() as connection:
            connection.execute(text(self._SESSION))
            held = connection.scalar(text(f"SELECT {function}(:key)"), key) is not False
            yield held
            if held:  # closing would free it too, but only a moment later
                connection.execute(text("SELECT pg_advisory_unlock(:key)"), key)


def _number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
