"""`python -m benchmarks [NAME...]`: print speed ratios, each measured side by side."""

import sys
import tempfile
from itertools import chain
from pathlib import Path
from typing import Literal

import joblib
import torch
from cyclopts import App

from benchmarks import copies, pairs, predicting, preparation, training, whole_study
from benchmarks import scale as scaling
from benchmarks.drumming.report import Groove, on_rwc
from benchmarks.profiles import beside_musif
from benchmarks.researching import likeness, search_times, swapped_labels
from benchmarks.results import accuracy as corpora
from benchmarks.results import recording
from benchmarks.results.manual import write_manual
from benchmarks.results.melody_corpus import write_melody_corpus
from benchmarks.results.summaries import PUBLISHED
from encoders.errors import UsageError
from tune.terminal import run_command

BENCHMARKS = {
    "reading": preparation.reading,
    "scores": preparation.scores,
    "copies": copies.copies,
    "throughput": training.throughput,
    "time-to-f1": training.time_to_f1,
    "encoders": pairs.encoders,
    "pairs": pairs.pairs,
    "mean-pairs": pairs.mean_pairs,
    "predict": predicting.predicting,
    "study": whole_study.default_study,
}
QUICK = ("reading", "throughput")

app = App(name="python -m benchmarks", version_flags=())


@app.default
def benchmark(*names: str, data: str | None = None) -> None:
    """Time groovetree beside its peers. Run it on a quiet machine.

    Parameters
    ----------
    names
        Any of reading, scores, copies, throughput, time-to-f1, encoders, pairs,
        mean-pairs, predict and study. By default reading and throughput.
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


@app.command
def melodies(folk_melodies: Path, lead_sheets: Path, to: Path) -> None:
    """Write the shipped melody model's corpus, and print its folder.

    Parameters
    ----------
    folk_melodies
        Their zip.
    lead_sheets
        A folder of .mxl files.
    to
        A new folder.
    """
    if to.exists():
        raise UsageError(f"{to} exists; name a new folder")
    print(write_melody_corpus(folk_melodies, lead_sheets, to))


@app.command
def drumming(
    *,
    data: str | None = None,
    rwc: Path | None = None,
    rwc_beats: Path | None = None,
    train: bool = False,
) -> None:
    """Measure how well beats and drum maps are found, and what the drum model says of new styles.

    Parameters
    ----------
    data
        Groove's folder or zip. By default $GROOVETREE_DATA, or else the download.
    rwc
        A zip of RWC's MIDI files, to measure on their drums too.
    rwc_beats
        A zip with a table of beats for each of them.
    train
        First train the two networks again, and replace the shipped ones.
    """
    groove = Groove(data)
    if train:
        groove.train_networks()
    for line in chain(groove.report(), on_rwc(rwc, rwc_beats) if rwc and rwc_beats else ()):
        print(line, flush=True)


@app.command
def accuracy(
    folder: Path,
    *,
    only: list[str] | None = None,
    part: corpora.Part = "default",
    label: str | None = None,
    target: Literal["number", "tags"] | None = None,
    no_test: bool = False,
    out: Path | None = None,
) -> None:
    """Run `compare` on each corpus in a folder, print its scores, and write the manual's tables.

    Parameters
    ----------
    folder
        Its zips and folders are the corpora.
    only
        Just this corpus. May be repeated.
    part
        `families` leaves out each family of features in turn. `everything` judges every model.
    label
        The column of labels. The corpus is then split anew.
    target
        What that column is, if no class. The split is then kept.
    no_test
        Leave the test split unscored, and the manual as it is.
    out
        A folder to keep the runs in. Times count only where it has none of them yet.
    """
    options = ["--label", label] if label else []
    if target:
        part = "targets"
        options += ["--target", target]
    elif label:
        options += ["--split", "none"]
    options += ["--no-test"] if no_test else []
    for data in corpora.corpora_in(folder, only or []):
        name = f"{data.stem} by {label}" if label else data.stem
        with tempfile.TemporaryDirectory() as scratch:
            summary = corpora.measure(data, part, options, out or Path(scratch))
        scores = summary.scores.get(summary.chosen, {})
        print(name, *(f"{key} {score.mean:.3f}" for key, score in scores.items()), sep=", ")
        if not no_test:
            corpora.save(summary, name, part)
    if not no_test:
        write_manual()


@app.command
def research(folder: Path) -> None:
    """Measure how well swapped labels and like files are found, and time a search.

    Parameters
    ----------
    folder
        It has pianist8.zip and tune-families.zip.
    """
    pianists, tunes = folder / "pianist8.zip", folder / "tune-families.zip"
    for line in chain(likeness(tunes), search_times(tunes), swapped_labels(pianists)):
        print(line, flush=True)


@app.command
def scale(*songs: int, command: list[str] | None = None, folder: Path | None = None) -> None:
    """Measure the time and the memory of whole commands on generated songs of 4,000 notes.

    Parameters
    ----------
    songs
        How many there are in each corpus.
    command
        inspect, compare, lrt_transformer or roll50_conv. May be repeated. By default all.
    folder
        Where to keep the songs and the cache for another time.
    """
    with tempfile.TemporaryDirectory() as scratch:
        for count in songs:
            place = (folder or Path(scratch)).absolute()
            for line in scaling.scale(count, command or list(scaling.COMMANDS), place):
                print(line, flush=True)


@app.command
def profiles(data: str, *, musif_python: str = sys.executable) -> None:
    """Time both profiles beside musif's features.

    Parameters
    ----------
    data
        A zip of MIDI files.
    musif_python
        The Python of an environment that has musif.
    """
    print(beside_musif(data, musif_python))


if __name__ == "__main__":
    sys.exit(run_command(app))
