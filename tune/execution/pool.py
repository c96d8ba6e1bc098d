"""This machine's worker processes: one thread each, replaced when they are killed."""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, Self

from datamodules.handover import pickled
from encoders.errors import InputError
from tune.execution.assignment import Assignment
from tune.terminal import note

MAX_IDLE_DEATHS = 3

WORKER_ENVIRONMENT = {
    # Small models gain more from a process per core than from threads, and one thread makes
    # results the same for any number of workers.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    # glibc would hand each large tensor back to the system, and fault it in again a step later.
    "MALLOC_MMAP_THRESHOLD_": str(2**28),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
    # Kernels are cached by shape. The default of 1,024 doubles a worker's memory, and is no faster.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "256",
    "LRU_CACHE_CAPACITY": "256",
}


class WorkerPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self.training: dict[int, dict[str, Any]] = {}
        """The latest news of each worker that is in a job."""
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._news: queue.Queue[tuple[int, dict[str, Any]]] = queue.Queue()
        self._last_words: dict[int, str] = {}
        self._remarks: set[str] = set()
        self._assignment = b""
        self._idle_deaths = 0

    def __enter__(self) -> Self:
        for number in range(self.size):
            self._start(number)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def shrink(self, size: int) -> None:
        """Before any worker has its assignment."""
        for number in range(size, self.size):
            self._processes.pop(number).kill()
        self.size = min(size, self.size)

    def assign(self, assignment: Assignment) -> None:
        self._assignment = pickled(assignment, assignment.corpus)
        for process in self._processes.values():
            self._send(process)

    def stop(self) -> None:
        for process in self._processes.values():
            process.kill()
        for process in self._processes.values():
            process.wait()
        self._processes.clear()

    def listen(self, seconds: float) -> bool:
        """Take in what the workers say. True when one of them has left its job."""
        try:
            number, news = self._news.get(timeout=seconds)
        except queue.Empty:
            return False
        if number not in self._processes:
            return False
        if "crash" in news:
            raise RuntimeError(f"a worker crashed:\n{news['crash']}")
        if "remark" in news:
            if news["remark"] not in self._remarks:
                note(news["remark"])
            self._remarks.add(news["remark"])
            return False
        if "error" in news:
            raise InputError(news["error"])
        if news.get("job"):
            self.training[number] = news
            return False
        was_training = self.training.pop(number, None)
        self._idle_deaths = 0 if was_training else self._idle_deaths + 1
        if "died" in news:
            self._replace(number)
        return True

    def _replace(self, number: int) -> None:
        """A worker that crashes says so. Its exit status tells nothing on Windows."""
        if self._idle_deaths > MAX_IDLE_DEATHS * self.size:
            said = f" (the last said: {words})" if (words := self._last_words.get(number)) else ""
            raise InputError(f"workers keep being killed{said}, probably for memory; lower --jobs")
        self._send(self._start(number))

    def _start(self, number: int) -> subprocess.Popen[bytes]:
        # -P and this process's path: a worker must import the very packages that the command did.
        process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "tune.execution.worker_process",
                str(number),
                str(os.getpid()),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._processes[number] = process
        threading.Thread(target=self._read, args=(number, process), daemon=True).start()
        return process

    def _send(self, process: subprocess.Popen[bytes]) -> None:
        def write() -> None:
            assert process.stdin
            with suppress(OSError):  # it has died, and `_read` reports that
                process.stdin.write(self._assignment)
                process.stdin.flush()

        threading.Thread(target=write, daemon=True).start()

    def _read(self, number: int, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        news: dict[str, Any] = {}
        for line in filter(None, map(bytes.strip, process.stdout)):
            if line.startswith(b'{"') and line.endswith(b"}"):
                self._news.put((number, news := json.loads(line)))
            else:
                self._last_words[number] = line.decode(errors="replace")
        if "done" not in news:
            self._news.put((number, {"died": process.wait()}))
