"""Our side of each comparison: the real `python -m tune`, timed from what it logs."""

import json
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from tune.storage.stores import Places, Stores


class Check(NamedTuple):
    seconds: float  # since the run's start
    validation_f1: float
    step: int


@dataclass(frozen=True)
class StudyTiming:
    result: dict[str, Any]
    command_seconds: float
    seconds_to_first_run: float
    runs_seconds: float
    """From the first run's start to the last one's end: encoding, validation and logging too."""
    worker_peak_bytes: int
    curves: dict[str, list[list[Check]]]
    """By model, for each final run."""

    @property
    def windows_per_second(self) -> float:
        return self.result["windows_trained"] / self.runs_seconds


def time_study(study: str, data: str | None, settings: dict[str, Any]) -> StudyTiming:
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        command = [sys.executable, "-m", "tune", "--study", study, "--json", "--out", str(out)]
        command += ["--data", data] if data else []
        command += [f"--set={name}={json.dumps(value)}" for name, value in settings.items()]
        started = time.time()
        output, peak_bytes = _run_watching_memory(command)
        command_seconds = time.time() - started
        results = json.loads(output)
        client = Stores(Places.resolve(out)).mlflow
        experiment = client.get_run(results["run_id"]).info.experiment_id
        runs = {
            run.info.run_id: run.info
            for run in client.search_runs([experiment], "tags.phase != 'study'")
        }

        def curve(run_id: str) -> list[Check]:
            history = client.get_metric_history(run_id, "curve/validation_f1")
            start = runs[run_id].start_time
            return sorted(Check((m.timestamp - start) / 1000, m.value, m.step) for m in history)

        curves = {entry["name"]: list(map(curve, entry["run_ids"])) for entry in results["results"]}
    first = min(info.start_time for info in runs.values()) / 1000
    last = max(info.end_time for info in runs.values()) / 1000
    return StudyTiming(
        results["results"][0], command_seconds, first - started, last - first, peak_bytes, curves
    )


def _run_watching_memory(command: list[str]) -> tuple[bytes, int]:
    peak_bytes = 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output)
        while process.poll() is None:
            try:
                sizes = [worker.memory_info().rss for worker in process.children()]
            except psutil.NoSuchProcess:
                continue
            peak_bytes = max([peak_bytes, *sizes])
            time.sleep(0.25)
        if process.returncode:
            raise SystemExit(process.returncode)
        output.seek(0)
        return output.read(), peak_bytes
