"""From a finished plan's stored predictions to its results."""

from collections import defaultdict
from importlib.metadata import version
from statistics import fmean

import numpy as np

from datamodules.corpus import Corpus
from datamodules.inspection.findings import inspect_corpus
from encoders.errors import InputError
from tune.definition.models import StudyModel, Yardstick, sweep_axis
from tune.planning.code_version import commit
from tune.planning.jobs import FOLD_BARS, Job
from tune.planning.plan import Plan
from tune.scoring.intervals import Difference, Resampling, Score
from tune.scoring.metrics import AUC, DECIDING_BY_TRACK, METRICS
from tune.scoring.predictions import Predictions
from tune.scoring.results import (
    ClaimResult,
    HeatResult,
    ModelResult,
    NetworkResult,
    Results,
    TrialResult,
    deciding_metric,
)
from tune.scoring.stored_runs import StoredRuns
from tune.storage.tracking import FORMAT_VERSION

CONVERGED_PASSES = 2
CONVERGED_GAIN = 0.01

Scores = dict[str, Score]
Seeds = dict[str, list[Predictions | None]]
"""For each split or scheme of folds, every seed's predictions."""


class Scorer:
    def __init__(self, plan: Plan, corpus: Corpus, runs: StoredRuns) -> None:
        self.plan = plan
        self.corpus = corpus
        self.runs = runs
        self._examples: dict[str, tuple[Predictions, Resampling]] = {}
        """For each split or scheme of folds, one run's predictions and the draws for all."""

    def results(self, parent_id: str) -> Results:
        plan, study, corpus = self.plan, self.plan.study, self.corpus
        networks = [model for model in plan.models() if self._run_ids(model)]
        if not networks:
            model = plan.models()[0]
            reason = plan.standing.outcomes[plan.jobs_of(model)[0].key].reason
            raise InputError(f"every run of {model.name} failed: {reason}")
        yardsticks = [model for model in plan.yardsticks() if self._run_ids(model)]
        scored = [*networks, *yardsticks]
        predicted = {model.name: self._predicted(model) for model in scored}
        for by_tracks in predicted.values():
            for tracks, seeds in by_tracks.items():
                if tracks not in self._examples and (example := next(filter(None, seeds), None)):
                    self._examples[tracks] = example, Resampling.of(example)
        scores = {model.name: self._scores(model, predicted[model.name]) for model in scored}
        if len({model.settings.bars for model in networks}) == 1:
            for own in scores.values():
                del own[DECIDING_BY_TRACK]
        if study.finalists:  # the plan has ranked them, to know whose data to halve
            chosen_by = "validation_f1"
        else:
            chosen_by = deciding_metric(self._telling(list(scores[networks[0].name]), networks))
            best = max(networks, key=lambda model: scores[model.name][chosen_by].mean)
            networks.sort(key=lambda model: model is not best)
        first = scores[networks[0].name]
        results = Results(
            version=FORMAT_VERSION,
            study=study.name,
            description=study.description,
            data=corpus.name,
            data_fingerprint=corpus.fingerprint,
            caveat=corpus.caveat,
            run_id=parent_id,
            groovetree=version("groovetree"),
            commit=commit(),
            chosen_by=chosen_by,
            sweep=sweep_axis(study),
            results=[self._network_result(m, scores[m.name], first) for m in networks],
            baselines=[self._result(m, scores[m.name], first) for m in yardsticks],
            claims=[
                ClaimResult(
                    **claim.model_dump(),
                    scores=_differences(scores.get(claim.model, {}), scores.get(claim.beats, {})),
                )
                for claim in study.claims
            ],
            trials=[
                TrialResult(choice=job.choice, state=outcome.state, validation_f1=outcome.f1)
                for job, outcome in plan.history()
                if job.choice
            ],
            heats=[
                HeatResult(name=job.model, steps=job.settings.steps, validation_f1=outcome.f1)
                for job, outcome in plan.history()
                if job.model
            ],
            findings=inspect_corpus(corpus),
            trained_sources=sorted({corpus.tracks[n].source for n in corpus.split("train")}),
            failed={
                job.name: outcome.reason
                for job in plan.scoring_jobs()
                if (outcome := plan.standing.outcomes[job.key]).state == "failed"
            },
        )
        self.runs.place_models(results)
        return results

    def _run_ids(self, model: StudyModel) -> list[str]:
        jobs = (job for job in self.plan.jobs_of(model) if not job.fold)
        outcomes = (self.plan.standing.outcomes[job.key] for job in jobs)
        return [outcome.run_id for outcome in outcomes if outcome.state == "complete"]

    def _telling(self, metrics: list[str], models: list[StudyModel]) -> list[str]:
        """Folds of a fixed length give the same runs to models that differ only in their own."""
        shapes = {model.settings.model_copy(update={"bars": 0}) for model in models}
        if len(shapes) == len(models):
            return metrics
        return [name for name in metrics if METRICS[name].tracks not in FOLD_BARS]

    def _predicted(self, model: StudyModel) -> Seeds:
        jobs: dict[str, dict[int, list[Job]]] = defaultdict(lambda: defaultdict(list))
        for job in self.plan.jobs_of(model):
            for tracks in [job.fold[0]] if job.fold else ["validation", "test"]:
                jobs[tracks][job.seed].append(job)
        return {
            tracks: [self._pooled(own, tracks) for own in by_seed.values()]
            for tracks, by_seed in jobs.items()
        }

    def _scores(self, model: StudyModel, predicted: Seeds) -> Scores:
        scores, has_seeds = {}, not isinstance(model, Yardstick)
        for name, metric in METRICS.items():
            if metric.tracks not in self._examples:
                continue
            example, resampling = self._examples[metric.tracks]
            if metric.measure.applies_to(example):
                seeds = predicted[metric.tracks]
                tallies = [metric.measure.tally(seed) if seed else None for seed in seeds]
                scores[name] = Score.of(metric.measure, tallies, resampling, has_seeds)
        return scores

    def _pooled(self, jobs: list[Job], tracks: str) -> Predictions | None:
        """One seed's predictions of a split or of all folds. None if one of its runs failed."""
        outcomes = [self.plan.standing.outcomes[job.key] for job in jobs]
        if any(outcome.state != "complete" for outcome in outcomes):
            return None
        pooled = Predictions.join([self.runs.predictions(outcome.run_id) for outcome in outcomes])
        return pooled if jobs[0].fold else pooled.of_split(tracks)

    def _result(self, model: StudyModel, scores: Scores, first: Scores) -> ModelResult:
        return ModelResult(
            name=model.name,
            settings=model.settings.model_dump(include={"bars", "tempo"}),
            scores={name: score.summary() for name, score in scores.items()},
            minus_first={} if scores is first else _differences(scores, first),
            run_ids=self._run_ids(model),
            test_auc_by_source=self._auc_by_source(model),
        )

    def _network_result(self, model: StudyModel, scores: Scores, first: Scores) -> NetworkResult:
        settings, run_ids = model.settings, self._run_ids(model)
        runs = [self.runs.run(run_id).data for run_id in run_ids]
        passes = [run.metrics["windows_trained"] / int(run.params["windows"]) for run in runs]
        curves = [self.runs.curve(run_id, "validation_f1") for run_id in run_ids]
        shared = dict(self._result(model, scores, first))
        shared["settings"] = settings.model_dump(exclude={"encoder", "network"})
        return NetworkResult(
            **shared,
            series=model.series,
            encoder=settings.encoder,
            network=settings.network,
            parameters=int(runs[0].metrics["parameters"]),
            data_fraction=settings.data_fraction,
            windows_trained=int(sum(run.metrics["windows_trained"] for run in runs)),
            training_seconds=round(sum(run.metrics["training_seconds"] for run in runs), 1),
            passes=fmean(passes),
            converged=sum(map(has_converged, curves, passes)) > len(runs) / 2,
            model="",
        )

    def _auc_by_source(self, model: StudyModel) -> dict[str, float]:
        """Each generator's test tracks against all of the other class's, as the mean over seeds."""
        if len(self.corpus.classes) != 2 or not self.corpus.folds("generator"):
            return {}
        source_of = {track.name: track.source for track in self.corpus.tracks}
        run_ids, scores = self._run_ids(model), defaultdict(list)
        for run_id in run_ids:
            tracks = self.runs.predictions(run_id).of_split("test").by_track()
            sources = np.array([source_of[name] for name in tracks.track])
            varied = max((0, 1), key=lambda label: len(set(sources[tracks.label == label])))
            for source in np.unique(sources[tracks.label == varied]) if tracks.has_auc else ():
                own = tracks.where((sources == source) | (tracks.label != varied))
                scores[str(source)].append(AUC.of(own))
        seeds = sum(not job.fold for job in self.plan.jobs_of(model))
        failed = [AUC.of_failed_run] * (seeds - len(run_ids))
        return {source: fmean(own + failed) for source, own in scores.items()}


def _differences(scores: Scores, others: Scores) -> dict[str, Difference]:
    return {name: score.minus(others[name]) for name, score in scores.items() if name in others}


def has_converged(curve: np.ndarray, passes: float) -> bool:
    """Whether a run was long enough to tell, and its last third no longer raised its best F1.

    `curve` has a row of step and F1 per validation. A decaying rate flattens the end of any curve,
    so a flat end alone proves nothing.
    """
    steps, scores = curve.T
    if passes < CONVERGED_PASSES or len(curve) < 2:
        return False
    two_thirds = np.abs(steps[:-1] - steps[-1] * 2 / 3).argmin()
    return bool(scores.max() - scores[: two_thirds + 1].max() < CONVERGED_GAIN)
