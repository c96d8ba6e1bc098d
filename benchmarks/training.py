"""Training against stock Lightning: windows a second, and the time to a good model."""

import json
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmarks.ours import time_study
from lightning_modules.classifier import has_fast_bfloat16
from tune.definition.study_files import load_study
from tune.execution.machine import default_worker_count

BASELINE_SECONDS = 25
DROPOUTS = (0.1, 0.0)
TARGET_F1 = 0.72
BASELINE_LIMIT_SECONDS = 40 * 60
SEEDS = 4


def throughput(data: str | None) -> Iterator[str]:
    """In float32, and in bfloat16 where the processor has it. The baseline's is always float32."""
    precisions = {"float32": "float32"} | ({"bfloat16": "auto"} if has_fast_bfloat16("cpu") else {})
    for study, steps in (("paper_transformer", 1000), ("lrt_lstm", 400)):
        settings = {"trials": 0, "seeds": default_worker_count(), "yardsticks": False}
        settings |= {"batch_size": 128, "steps": steps, "checks": steps // 50}
        own = load_study(study).settings.model_dump()
        stock = run_baseline(data, [own | {"dropout": d} for d in DROPOUTS], BASELINE_SECONDS)
        for name, precision in precisions.items():
            ours = time_study(study, data, settings | {"precision": precision})
            yield (
                f"{study}, {ours.result['parameters']:,} parameters, batch 128, dropout 0.1, "
                f"{name}: {ours.windows_per_second:,.0f} windows/s"
            )
            for dropout, baseline in zip(DROPOUTS, stock, strict=True):
                assert baseline["parameters"] == ours.result["parameters"], "not the same model"
                speed = baseline["windows_per_second"]
                yield (
                    f"  stock Lightning, dropout {dropout}: {speed:,.0f} windows/s, "
                    f"ratio {ours.windows_per_second / speed:.1f}"
                )


def time_to_f1(data: str | None) -> Iterator[str]:
    settings = load_study("paper_transformer").settings.model_dump()
    [stock] = run_baseline(data, [settings], BASELINE_LIMIT_SECONDS, TARGET_F1)
    stock_seconds = _held_at(stock["checks"])
    reached = math.isfinite(stock_seconds)
    best = max(f1 for _, f1 in stock["checks"])
    yield (
        f"validation F1 {TARGET_F1} for two checks, stock Lightning and the paper's recipe: "
        f"{'at' if reached else 'not in'} {stock['seconds']:.0f} s, best F1 {best:.3f}"
    )
    ours = time_study("paper_transformer", data, {"trials": 0, "seeds": SEEDS, "yardsticks": False})
    times = sorted(
        _held_at([check[:2] for check in run]) for run in ours.curves[ours.result["name"]]
    )
    ratio = min(stock_seconds, stock["seconds"]) / statistics.median(times)
    score = ours.result["scores"]["validation_f1"]
    yield (
        f"  ours, one core per seed: {', '.join(f'{seconds:.0f}' for seconds in times)} s, "
        f"ratio of the median {'' if reached else 'over '}{ratio:.1f}, "
        f"best F1 {score['mean']:.3f} ± {score['std']:.3f}"
    )


def run_baseline(
    data: str | None, models: list[dict[str, Any]], seconds: float, target_f1: float | None = None
) -> list[dict[str, Any]]:
    """In a process of its own, so that it starts as fresh as a study does."""
    arguments = [data, models, seconds, target_f1]
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        command = [sys.executable, "-m", "benchmarks.stock_lightning", json.dumps(arguments)]
        subprocess.run([*command, result], check=True, stdout=sys.stderr)
        return json.loads(result.read_text())


def _held_at(checks: list[tuple[float, float]]) -> float:
    held = (at for (_, before), (at, f1) in pairwise(checks) if min(before, f1) >= TARGET_F1)
    return next(held, math.inf)
