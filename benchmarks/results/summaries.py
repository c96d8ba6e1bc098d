"""The studies that the manual quotes, and what is kept of each: enough to write its tables."""

import json
import shlex
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
from pydantic import BaseModel

from tune.scoring.intervals import Resampling, Score
from tune.scoring.metrics import METRICS
from tune.scoring.predictions import Predictions
from tune.scoring.results import ModelResult, Results
from tune.scoring.stored_runs import StoredRuns
from tune.storage.tracking import PARENT_TAG, experiment_ids, find_runs

FOLDER = Path(__file__).parent / "summaries"
PAIRED_METRICS = ("cv_f1", "drummer_f1", "test_f1")
IN_FLOAT32 = ("precision=float32",)


@dataclass(frozen=True)
class Published:
    study: str
    changes: tuple[str, ...] = ()
    """As for `--set`."""
    melodies: str = ""
    """What the manual calls its data, if that is not Groove."""
    is_paired: bool = False
    """Whether its models are set against those of other studies, which takes their tallies."""

    @property
    def command(self) -> str:
        words = ["python", "-m", "tune", "--study", self.study]
        words += ["--data", self.melodies] if self.melodies else []
        return shlex.join(words + [word for change in self.changes for word in ("--set", change)])


PUBLISHED = {
    "drums_best": Published("drums_best", is_paired=True),
    "paper_model": Published(
        "paper_transformer",
        ("seeds=3", "steps=1200", "folds=[take, drummer]"),
        is_paired=True,
    ),
    "drums_ablation": Published("drums_ablation", is_paired=True),
    "lrt_transformer": Published("lrt_transformer", IN_FLOAT32, is_paired=True),
    "trees_ablation": Published("trees_ablation", IN_FLOAT32, is_paired=True),
    "drums_blend": Published("drums_blend"),
    "paper_claims": Published("paper_claims"),
    "paper_table": Published("paper_table"),
    "parameter_efficiency": Published("parameter_efficiency"),
    "sample_efficiency": Published("sample_efficiency"),
    "melody_best": Published("melody_best", melodies="melodies/"),
    "melody_representations": Published("melody_representations", melodies="folk-melodies.zip"),
    "melody_resolution": Published("melody_resolution", melodies="folk-melodies.zip"),
}


class Tallies(BaseModel):
    """Of one metric. Each list has an element per track."""

    labels: list[int]
    clusters: list[int]
    by_model: dict[str, list[list[list[int]]]] = {}
    """For each seed, how many of the track's windows were given to each class."""


class StudySummary(BaseModel):
    hardware: str
    results: Results
    tallies: dict[str, Tallies]

    def model(self, name: str) -> ModelResult:
        return next(model for model in self.results.models if model.name == name)

    def score(self, name: str, metric: str) -> Score:
        tallies = self.tallies[metric]
        resampling = Resampling(np.array(tallies.labels), np.array(tallies.clusters))
        seeds = list(map(np.array, tallies.by_model[name]))
        has_seeds = self.model(name) not in self.results.baselines
        return Score.of(METRICS[metric].measure, seeds, resampling, has_seeds)


def load_summary(name: str) -> StudySummary:
    return StudySummary.model_validate_json((FOLDER / f"{name}.json").read_bytes())


def save_summary(name: str, results: Results, runs: StoredRuns) -> None:
    assert not results.failed, "a study with failed runs is not for the manual"
    tallies = _tallies(results, runs) if PUBLISHED[name].is_paired else {}
    summary = StudySummary(hardware=hardware(), results=_trimmed(results), tallies=tallies)
    write_rounded(summary, FOLDER / f"{name}.json")


def hardware() -> str:
    import torch

    abilities = torch.cpu.get_capabilities()
    text = f"{joblib.cpu_count()} cores of an {abilities.get('cpu_name', 'unknown processor')}"
    text += " with bfloat16" if abilities.get("avx512_bf16") else ""
    return text + (f" and a {torch.cuda.get_device_name()}" if torch.cuda.is_available() else "")


def write_rounded(summary: BaseModel, path: Path) -> None:
    rounded = json.loads(summary.model_dump_json(), parse_float=lambda text: round(float(text), 6))
    path.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")


def _trimmed(results: Results) -> Results:
    """Without what is large, or is about one machine."""
    results = results.model_copy(deep=True)
    kept = {"bars", "steps", "fraction_of", *results.varied_settings}
    for model in results.models:
        model.run_ids = []
        model.settings = {name: value for name, value in model.settings.items() if name in kept}
        if results.sweep:
            model.minus_first = {}
    for network in results.results:
        network.model = ""
    results.recommendation = []
    results.findings.near_duplicates = []
    return results


def _tallies(results: Results, runs: StoredRuns) -> dict[str, Tallies]:
    client = runs.stores.mlflow
    children = find_runs(client, experiment_ids(client), {PARENT_TAG: results.run_id}, "FINISHED")
    parts: dict[tuple[str, str, int], list[Predictions]] = defaultdict(list)
    seeds = results.first.scores["test_f1"].runs  # the study may once have been extended further
    for run in (run for run in children if int(run.data.params["seed"]) < seeds):
        scheme = run.data.params.get("fold", "test").split()[-1]
        predictions = runs.predictions(run.info.run_id)
        own = predictions.of_split("test") if scheme == "test" else predictions
        parts[scheme, run.data.tags["model"], int(run.data.params["seed"])].append(own)
    tallies: dict[str, Tallies] = {}
    for (tracks, model, _), own_parts in sorted(parts.items()):
        name = next(name for name in PAIRED_METRICS if METRICS[name].tracks == tracks)
        pooled = Predictions.join(own_parts)
        if name not in tallies:
            drawn = Resampling.of(pooled)
            tallies[name] = Tallies(labels=drawn.labels.tolist(), clusters=drawn.cluster.tolist())
        tally = METRICS[name].measure.tally(pooled).tolist()
        tallies[name].by_model.setdefault(model, []).append(tally)
    return tallies
