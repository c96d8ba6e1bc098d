"""The default study from start to end."""

from collections.abc import Iterator

from benchmarks.ours import time_study


def default_study(data: str | None) -> Iterator[str]:
    timing = time_study("lrt_transformer", data, {})
    yield (
        f"lrt_transformer: {timing.command_seconds / 60:.1f} min, training after "
        f"{timing.seconds_to_first_run:.1f} s, "
        f"at most {timing.worker_peak_bytes / 1e9:.2f} GB a worker"
    )
    for name, score in timing.result["scores"].items():
        yield f"  {name} {score['mean']:.3f} ± {score['std']:.3f}"
