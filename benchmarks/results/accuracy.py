"""`compare` on a folder of corpora, as a user would run it, and what is kept of each result."""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from benchmarks.results.summaries import FOLDER, hardware, write_rounded
from datamodules.corpus import Corpus
from datamodules.sources import load_corpus
from encoders.errors import InputError
from encoders.midi import write_midi
from encoders.profiles.statistics import FAMILIES
from tune.execution.blending import cross_fit
from tune.planning.jobs import HELD_OUT
from tune.scoring.intervals import Difference, Summary
from tune.scoring.metrics import ACCURACY, TRACK_F1
from tune.scoring.results import Results
from tune.scoring.stored_runs import StoredRuns
from tune.storage.stores import Places, Stores

Part = Literal["default", "families", "everything", "targets"]
FOUNDERS = ("statistics kernel", "patterns linear")
OTHER_MEMBERS = ("statistics trees", "note_fields conv")
_SECONDS = {"s": 1, "min": 60, "h": 3600}


class CorpusSummary(BaseModel):
    hardware: str
    commit: str
    chosen: str
    members: dict[str, float]
    scores: dict[str, dict[str, Summary]]
    """By model and metric."""
    differences: dict[str, Difference]
    """By model, in F1 on the folds: from the chosen one, or for a family from the whole profile."""
    not_judged: list[str]
    blends: dict[str, tuple[float, float]]
    """The accuracy and F1 of the founders together, and with one more member."""
    seconds: dict[str, float]


def load_corpus_summaries(part: Part) -> dict[str, CorpusSummary]:
    paths = sorted((FOLDER / "accuracy" / part).glob("*.json"))
    return {path.stem: CorpusSummary.model_validate_json(path.read_bytes()) for path in paths}


def corpora_in(folder: Path, only: list[str]) -> list[Path]:
    paths = [path for path in sorted(folder.glob("*")) if path.is_dir() or path.suffix == ".zip"]
    if not (chosen := [path for path in paths if not only or path.stem in only]):
        raise InputError(f"{folder} has no such corpus; each is a zip or a folder in it")
    return chosen


def measure(data: Path, part: Part, options: list[str], out: Path) -> CorpusSummary:
    results, seconds = _run_compare(["--data", str(data), "--out", str(out), *options], part)
    summary = CorpusSummary(
        hardware=hardware(),
        commit=results.commit,
        chosen=results.first.name,
        members=results.first.members,
        scores={model.name: model.scores for model in results.results},
        differences={m.name: m.minus_first[results.chosen_by] for m in results.results[1:]},
        not_judged=list(results.not_judged),
        blends={},
        seconds=seconds,
    )
    if part == "families":
        summary.scores = {name: summary.scores[name] for name in FOUNDERS}
        summary.differences = {c.beats: c.scores["cv_accuracy"] for c in results.claims}
    elif part == "targets":
        summary.scores |= {model.name: model.scores for model in results.baselines}
    elif "--label" not in options:
        corpus = load_corpus(data, of_bands="all")
        summary.blends = _blends(results, corpus, out)
        summary.seconds["predict"] = _seconds_to_predict(results.first.model, corpus)
    return summary


def save(summary: CorpusSummary, name: str, part: Part) -> None:
    (FOLDER / "accuracy" / part).mkdir(parents=True, exist_ok=True)
    write_rounded(summary, FOLDER / "accuracy" / part / f"{name}.json")


def _run_compare(options: list[str], part: Part) -> tuple[Results, dict[str, float]]:
    command = [sys.executable, "-m", "tune", "--study", "compare", "--json", *options]
    command += [word for change in _changes(part) for word in ("--set", change)]
    seconds, started, line = {}, time.perf_counter(), ""
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, text=True) as study:
            for line in study.stderr or ():
                print(line, end="", file=sys.stderr)
                so_far = time.perf_counter() - started
                if expected := re.search(r"Expect about ([\d.]+) (\w+)", line):
                    seconds["expected"] = so_far + float(expected[1]) * _SECONDS[expected[2]]
                elif line.startswith("A first model"):
                    seconds["first model"] = so_far
        seconds["study"] = time.perf_counter() - started
        if study.returncode:
            raise InputError(f"the study failed: {line.strip()}")
        output.seek(0)
        return Results.model_validate_json(output.read()), seconds


def _changes(part: Part) -> list[str]:
    if part != "families":
        return ["minutes=1000"] if part == "everything" else []
    models, claims = [], []
    for name in FOUNDERS:
        encoder, kind = name.split()
        whole = {"encoder": encoder, "model": kind, "window": "track"}
        models.append(whole | {"name": name})
        for family in (family.__name__ for family in FAMILIES):
            models.append(whole | {"name": f"{name} without {family}", "without": family})
            claims.append({"claim": family, "model": name, "beats": models[-1]["name"]})
    plain = ["name=families", "minutes=null", "blend=0", "finalists=0", "score_test=false"]
    return [*plain, f"models={json.dumps(models)}", f"claims={json.dumps(claims)}"]


def _blends(results: Results, corpus: Corpus, out: Path) -> dict[str, tuple[float, float]]:
    runs, scores = StoredRuns(Stores(Places.resolve(out))), {}
    run_of = {model.name: model.run_ids[0] for model in results.results}
    for added in ("", *(name for name in OTHER_MEMBERS if name in run_of)):
        members = [runs.predictions(run_of[name]) for name in (*FOUNDERS, added) if name]
        held_out = cross_fit(members, corpus, len(members), len(members))[0].of_split(HELD_OUT)
        scores[added] = ACCURACY.of(held_out), TRACK_F1.of(held_out)
    return scores


def _seconds_to_predict(model: str, corpus: Corpus) -> float:
    """The whole command, on the track of median length."""
    notes = sorted((track.notes for track in corpus.tracks), key=len)[len(corpus.tracks) // 2]
    with tempfile.TemporaryDirectory() as folder:
        write_midi(notes, file := Path(folder, "track.mid"))
        command = [sys.executable, "-m", "groovetree", "predict", "--model", model, str(file)]
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started
