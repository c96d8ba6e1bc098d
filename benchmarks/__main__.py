"""`python -m benchmarks [NAME...]`: print speed ratios, each measured side by side."""

import sys
from pathlib import Path

import joblib
import torch
from cyclopts import App

from benchmarks import copies, pairs, predicting, preparation, training, whole_study
from benchmarks.results import recording
from benchmarks.results.manual import write_manual
from benchmarks.results.summaries import PUBLISHED
from encoders.errors import UsageError
from tune.terminal import run_command

BENCHMARKS = {
    "reading": preparation.reading,
    "scores": preparation.scores,
    "copies": copies.copies,
    "scaling": preparation.scaling,
    "throughput": training.throughput,
    "time-to-f1": training.time_to_f1,
    "encoders": pairs.encoders,
    "pairs": pairs.pairs,
    "best-pairs": pairs.best_pairs,
    "predict": predicting.predicting,
    "study": whole_study.default_study,
}
QUICK = ("reading", "scaling", "throughput")

app = App(name="python -m benchmarks", version_flags=())


@app.default
def benchmark(*names: str, data: str | None = None) -> None:
    """Time groovetree beside its peers. Run it on a quiet machine.

    Parameters
    ----------
    names
        Any of reading, scores, copies, scaling, throughput, time-to-f1, encoders, pairs,
        best-pairs, predict and study. By default reading, scaling and throughput.
    data
        Groove's folder or zip. By default $GROOVETREE_DATA, or else the download.
    """
    if unknown := set(names) - set(BENCHMARKS):
        raise UsageError(f"no benchmark is named {unknown.pop()}; use {', '.join(BENCHMARKS)}")
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    processor = torch.cpu.get_capabilities().get("cpu_name", "CPU")
    print(f"{processor}, {joblib.cpu_count()} cores, {gpu}, torch {torch.__version__}", flush=True)
    for name in names or QUICK:
        for line in BENCHMARKS[name](data):
            print(line, flush=True)


@app.command
def results(
    *,
    record: list[str] | None = None,
    data: str | None = None,
    melodies: str | None = None,
    out: Path = Path("mlruns"),
) -> None:
    """Write the tables and pictures of docs/results.md from the studies' summaries.

    Parameters
    ----------
    record
        First run this study, or all, and replace its summary. May be repeated.
    data
        Groove's folder or zip. By default $GROOVETREE_DATA, or else the download.
    melodies
        The folk melodies, for the studies that need them.
    out
        The folder for the studies' runs.
    """
    recording.record(PUBLISHED if record == ["all"] else record or [], data, melodies, out)
    write_manual()


if __name__ == "__main__":
    sys.exit(run_command(app))
