"""What this machine, or the container on it, has for workers."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import joblib
import psutil

from tune.planning.memory import WORKER_BYTES

WORKERS_ON_A_GPU = 4
# The files of control groups 2 and 1: the limit, the use, and the part of it that can be freed.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_cache"),
)


def default_worker_count(worker_bytes: float = WORKER_BYTES, free: float | None = None) -> int:
    limits = [joblib.cpu_count(), int((free_bytes() if free is None else free) // worker_bytes)]
    if gpus := _gpu_count():
        limits.append(WORKERS_ON_A_GPU * gpus)
    return max(min(limits), 1)


def free_bytes(root: Path = Path("/")) -> int:
    """psutil gives the host's, so a container's or a Slurm job's limit is read too."""
    return min([psutil.virtual_memory().available, *_free_in_groups(root)])


def private_bytes() -> int:
    """Of this process, without the files that it maps."""
    memory = psutil.Process().memory_info()
    return getattr(memory, "private", memory.rss - getattr(memory, "shared", 0))


def _free_in_groups(root: Path) -> Iterator[int]:
    lines = []
    with suppress(OSError):
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    for _, controllers, path in (line.split(":", 2) for line in lines):
        for place in (Path(path), *Path(path).parents):
            group = root / "sys/fs/cgroup" / controllers / place.relative_to("/")
            for limit, used, cached in _MEMORY_FILES:
                with suppress(OSError, ValueError, KeyError):  # no such file, or no limit
                    most, taken = (int((group / name).read_text()) for name in (limit, used))
                    figures = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                    yield most - taken + int(figures[cached])


def _gpu_count() -> int:
    """Without importing torch, which would hold up the workers' start by seconds."""
    if version("torch").endswith("+cpu") or not shutil.which("nvidia-smi"):
        return 0
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return len([device for device in visible.split(",") if device not in ("", "-1")])
    listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True).stdout
    return sum(line.startswith("GPU ") for line in listing.splitlines())
