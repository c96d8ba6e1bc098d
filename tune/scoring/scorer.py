"""From a finished plan's stored predictions to its results."""

import json
from collections import defaultdict
from importlib.metadata import version
from statistics import fmean
from typing import Any

import numpy as np

from datamodules.corpus import SPLITS, Corpus
from datamodules.inspection.contrasts import find_contrasts
from datamodules.inspection.findings import inspect_corpus
from datamodules.splitting.splits import GIVEN_FOLDS
from encoders.errors import InputError
from tune.definition.models import StudyModel, sweep_axis
from tune.planning import search
from tune.planning.code_version import commit
from tune.planning.contest import Contest
from tune.planning.jobs import FOLD_BARS, HELD_OUT, MEMBERS_TAG, WINDOW_SETTINGS, Job, Outcome
from tune.planning.plan import Plan
from tune.scoring.convergence import has_converged
from tune.scoring.intervals import Difference, Resampling, Score
from tune.scoring.metrics import AUC, DECIDING_BY_TRACK, METRICS
from tune.scoring.predictions import Predictions
from tune.scoring.results import (
    ClaimResult,
    CrossValidation,
    HeatResult,
    ModelResult,
    Results,
    TrainedResult,
    TrialResult,
    deciding_metric,
)
from tune.scoring.stored_runs import StoredRuns
from tune.scoring.winner import examine_winner
from tune.storage.tracking import FORMAT_VERSION

type Scores = dict[str, Score]
type Seeds = dict[str, list[Predictions | None]]
"""For each split or scheme of folds, every seed's predictions."""


class Scorer:
    def __init__(self, plan: Plan, corpus: Corpus, runs: StoredRuns) -> None:
        self.plan = plan
        self.corpus = corpus
        self.runs = runs
        self._on_folds = f"cv_{corpus.target.track_measure}"
        self._on_validation = f"validation_{corpus.target.measure}"
        self._examples: dict[str, tuple[Predictions, Resampling]] = {}
        """For each split or scheme of folds, one run's predictions and the draws for all."""

    def results(self, parent_id: str, not_judged: dict[str, float]) -> Results:
        plan, study, corpus = self.plan, self.plan.study, self.corpus
        models = [model for model in plan.models() if self._run_ids(model)]
        if not models:
            model = plan.models()[0]
            reason = plan.standing.outcomes[plan.jobs_of(model)[0].key].reason
            raise InputError(f"every run of {model.name} failed: {reason}")
        yardsticks = [model for model in plan.yardsticks() if self._run_ids(model)]
        scores = self._all_scores([*models, *yardsticks])
        if isinstance(plan, Contest):
            models = [model for model in models if model != plan.half] or models
        chosen_by, models = self._ranked(models, scores)
        first = scores[models[0].name]
        trained = [self._trained_result(model, scores[model.name], first) for model in models]
        if study.is_contest:
            singles = [own for own in trained if not own.members]
            for own in singles[1:]:
                best = scores[singles[0].name][chosen_by]
                own.minus_best_single = scores[own.name][chosen_by].minus(best)
        results = Results(
            version=FORMAT_VERSION,
            study=study.name,
            description=study.description,
            data=corpus.name,
            data_fingerprint=corpus.fingerprint,
            target=corpus.target.kind,
            caveat=corpus.caveat,
            run_id=parent_id,
            groovetree=version("groovetree"),
            commit=commit(),
            chosen_by=chosen_by,
            sweep=sweep_axis(study),
            results=trained,
            baselines=[self._result(m, scores[m.name], first) for m in yardsticks],
            cross_validation=self._cross_validation(scores),
            not_judged=not_judged,
            claims=[
                ClaimResult(
                    **claim.model_dump(),
                    scores=_differences(scores.get(claim.model, {}), scores.get(claim.beats, {})),
                )
                for claim in study.claims
            ],
            trials=[self._trial(job, outcome) for job, outcome in plan.history() if job.choice],
            importances=search.importances(study, plan.history()) if study.trials else {},
            heats=[
                HeatResult(
                    name=job.model, steps=job.settings.steps, **{self._on_validation: outcome.score}
                )
                for job, outcome in plan.history()
                if job.model
            ],
            findings=inspect_corpus(corpus),
            contrasts=find_contrasts(corpus),
            trained_sources=sorted({corpus.tracks[n].source for n in corpus.split("train")}),
            failed={
                job.name: outcome.reason
                for job in plan.scoring_jobs()
                if (outcome := plan.standing.outcomes[job.key]).state == "failed"
            },
        )
        self.runs.place_models(results)
        examine_winner(results, corpus, study.scores_test)
        return results

    def _trial(self, job: Job, outcome: Outcome) -> TrialResult:
        by_track = f"validation_{self.corpus.target.track_measure}"
        facts: dict[str, Any] = {self._on_folds if job.folds else by_track: outcome.score}
        by_fold = list(outcome.curve) if job.folds else []
        return TrialResult(choice=job.choice, state=outcome.state, by_fold=by_fold, **facts)

    def _all_scores(self, models: list[StudyModel]) -> dict[str, Scores]:
        predicted = {model.name: self._predicted(model) for model in models}
        for by_tracks in predicted.values():
            for tracks, seeds in by_tracks.items():
                if tracks not in self._examples and (example := next(filter(None, seeds), None)):
                    self._examples[tracks] = example, Resampling.of(example)
        scores = {model.name: self._scores(model, predicted[model.name]) for model in models}
        windows = {(m.settings.window, m.settings.bars, m.settings.notes) for m in models}
        for own in scores.values():
            if self.plan.study.is_contest:
                own.pop("cv_f1", None)  # that name is for windows of four bars
            elif len(windows) == 1:
                own.pop(DECIDING_BY_TRACK, None)
        return scores

    def _ranked(
        self, models: list[StudyModel], scores: dict[str, Scores]
    ) -> tuple[str, list[StudyModel]]:
        """The deciding score, and the models with the study's choice first."""
        if self.plan.study.is_race:  # the plan has ranked them, to know whose data to halve
            return self._on_validation, models
        if not self.plan.study.is_contest:
            metric = deciding_metric(self._telling(list(scores[models[0].name]), models))
            best = max(models, key=lambda model: scores[model.name][metric].mean)
            return metric, sorted(models, key=lambda model: model is not best)
        score = {model: scores[model.name][self._on_folds] for model in models}
        models = sorted(models, key=lambda model: -score[model].mean)
        # The best of many scores is lucky, and a blend's is not. So it must be clearly beaten.
        for blend in [model for model in models if model.settings.model == "blend"]:
            better = (m for m in models if score[m].minus(score[blend]).interval[0] > 0)
            best = next(better, blend)
            models.sort(key=lambda model: model is not best)
        return self._on_folds, models

    def _cross_validation(self, scores: dict[str, Scores]) -> CrossValidation | None:
        plan, corpus = self.plan, self.corpus
        if not isinstance(plan, Contest):
            return None
        halved, whole = {}, plan.models()[0].name
        if plan.half and {plan.half.name, whole} <= scores.keys():
            half, full = (scores[name][self._on_folds] for name in (plan.half.name, whole))
            halved[whole] = half.minus(full)
        return CrossValidation(
            folds=len(plan.folds),
            are_given=GIVEN_FOLDS in corpus.remarks,
            tracks=sum("take" in track.folds for track in corpus.tracks),
            classes=len(corpus.classes),
            test_tracks=len(corpus.split("test")) * plan.study.scores_test,
            trained_on_all=plan.study.trains_on_all,
            half_minus_whole=halved,
        )

    def _members(self, run_id: str) -> dict[str, float]:
        return json.loads(self.runs.run(run_id).data.tags.get(MEMBERS_TAG, "{}"))

    def _has_seeds(self, model: StudyModel) -> bool:
        members = {name for run_id in self._run_ids(model) for name in self._members(run_id)}
        return model.has_seeds or any(m.has_seeds and m.name in members for m in self.plan.models())

    def _run_ids(self, model: StudyModel, scheme: str | None = None) -> list[str]:
        """Of its final runs, or of those on one scheme's folds."""
        jobs = (job for job in self.plan.jobs_of(model) if (job.fold and job.fold[0]) == scheme)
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
        splits = ["take" if self.plan.study.is_contest else "validation"]
        splits += ["test"] if self.plan.study.scores_test else []
        for job in self.plan.jobs_of(model):
            for tracks in [job.fold[0]] if job.fold else splits:
                jobs[tracks][job.seed].append(job)
        return {
            tracks: [self._pooled(own, tracks) for own in by_seed.values()]
            for tracks, by_seed in jobs.items()
        }

    def _scores(self, model: StudyModel, predicted: Seeds) -> Scores:
        scores, has_seeds = {}, self._has_seeds(model)
        for name, metric in METRICS.items():
            if metric.tracks not in self._examples:
                continue
            example, resampling = self._examples[metric.tracks]
            if metric.measure.applies_to(example):
                seeds, failed = predicted[metric.tracks], metric.measure.tally_of_failure(example)
                tallies = [metric.measure.tally(seed) if seed else failed for seed in seeds]
                scores[name] = Score.of(metric.measure, tallies, resampling, has_seeds)
        return scores

    def _pooled(self, jobs: list[Job], tracks: str) -> Predictions | None:
        """One seed's predictions of a split or of all folds. None if one of its runs failed."""
        outcomes = [self.plan.standing.outcomes[job.key] for job in jobs]
        if any(outcome.state != "complete" for outcome in outcomes):
            return None
        pooled = Predictions.join([self.runs.predictions(outcome.run_id) for outcome in outcomes])
        return pooled.of_split(tracks if tracks in SPLITS else HELD_OUT)

    def _result(self, model: StudyModel, scores: Scores, first: Scores) -> ModelResult:
        return ModelResult(
            name=model.name,
            settings=model.settings.model_dump(include=WINDOW_SETTINGS),
            scores={name: score.summary() for name, score in scores.items()},
            minus_first={} if scores is first else _differences(scores, first),
            run_ids=self._run_ids(model),
            test_auc_by_source=self._auc_by_source(model),
        )

    def _trained_result(self, model: StudyModel, scores: Scores, first: Scores) -> TrainedResult:
        settings, run_ids = model.settings, self._run_ids(model)
        runs = [self.runs.run(run_id).data for run_id in run_ids]
        passes = [run.metrics["windows_trained"] / int(run.params["windows"]) for run in runs]
        members, converged = self._members(run_ids[0]), None
        if model.has_seeds and not self.plan.study.is_contest:
            curves = [self.runs.curve(run_id, self._on_validation) for run_id in run_ids]
            chance = self.corpus.target.chance(self.corpus.labels[self.corpus.split("validation")])
            ended = (has_converged(*run, chance) for run in zip(curves, passes, strict=True))
            converged = sum(ended) > len(runs) / 2
        encoders = {m.settings.encoder for m in self.plan.models() if m.name in members}
        shared = dict(self._result(model, scores, first))
        shared["settings"] = settings.model_dump(exclude={"encoder", "network"})
        return TrainedResult(
            **shared,
            series=model.series,
            encoder=" + ".join(sorted(encoders)) or settings.encoder,
            network=settings.kind,
            parameters=int(runs[0].metrics["parameters"]),
            data_fraction=settings.data_fraction,
            windows_trained=int(sum(run.metrics["windows_trained"] for run in runs)),
            training_seconds=round(sum(run.metrics["training_seconds"] for run in runs), 1),
            passes=fmean(passes),
            converged=converged,
            members=members,
            fold_run_ids=self._run_ids(model, "take"),
            model="",
        )

    def _auc_by_source(self, model: StudyModel) -> dict[str, float]:
        """Each generator's test tracks against all of the other class's, as the mean over seeds."""
        if len(self.corpus.classes) != 2 or not self.corpus.folds("generator"):
            return {}
        if not self.plan.study.scores_test:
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
