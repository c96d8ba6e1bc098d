"""This machine's worker processes: one thread each, replaced when they are killed."""

import json
import os
import pickle
import queue
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.metadata import version
from typing import Any, Self

import joblib
import psutil

from encoders.errors import InputError

WORKER_BYTES = 1.5 * 2**30
WORKERS_ON_A_GPU = 4
MAX_IDLE_DEATHS = 3

_ENVIRONMENT = {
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


def default_worker_count() -> int:
    limits = [joblib.cpu_count(), int(psutil.virtual_memory().available // WORKER_BYTES)]
    if gpus := _gpu_count():
        limits.append(WORKERS_ON_A_GPU * gpus)
    return max(min(limits), 1)


def _gpu_count() -> int:
    """Without importing torch, which would hold up the workers' start by seconds."""
    if version("torch").endswith("+cpu") or not shutil.which("nvidia-smi"):
        return 0
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return len([device for device in visible.split(",") if device not in ("", "-1")])
    listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True).stdout
    return sum(line.startswith("GPU ") for line in listing.splitlines())


class WorkerPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self.training: dict[int, dict[str, Any]] = {}
        """The latest news of each worker that is in a job."""
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._news: queue.Queue[tuple[int, dict[str, Any]]] = queue.Queue()
        self._output: dict[int, list[str]] = {}
        self._assignment = b""
        self._idle_deaths = 0

    def __enter__(self) -> Self:
        for number in range(self.size):
            self._start(number)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def assign(self, assignment: object) -> None:
        self._assignment = pickle.dumps(assignment)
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
        if "error" in news:
            raise InputError(news["error"])
        if news.get("job"):
            self.training[number] = news
            return False
        was_training = self.training.pop(number, None)
        self._idle_deaths = 0 if was_training else self._idle_deaths + 1
        if "died" in news:
            self._replace(number, news["died"])
        return True

    def _replace(self, number: int, status: int) -> None:
        if status > 0:
            raise RuntimeError("a worker crashed:\n" + "".join(self._output[number]))
        if self._idle_deaths > MAX_IDLE_DEATHS * self.size:
            raise InputError("workers keep being killed, probably for memory; lower --jobs")
        self._send(self._start(number))

    def _start(self, number: int) -> subprocess.Popen[bytes]:
        # -P and this process's path: a worker must import the very packages that the command did.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tune.execution.worker_process", str(number)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._processes[number] = process
        self._output[number] = []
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
        for line in process.stdout:
            if line.startswith(b'{"') and line.endswith(b"}\n"):
                self._news.put((number, news := json.loads(line)))
            else:
                self._output[number].append(line.decode(errors="replace"))
        if "done" not in news:
            self._news.put((number, {"died": process.wait()}))
