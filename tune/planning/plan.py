"""Which jobs a study needs, given what has been done. Every worker comes to the same answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from statistics import fmean
from typing import Any

from datamodules.corpus import Fold
from encoders.errors import InputError
from lightning_modules.settings import RunSettings
from tune.definition.models import Variant, variants, yardstick_rows
from tune.definition.schema import HEAT_SHARE, Study, changed
from tune.planning import search
from tune.planning.jobs import FOLD_BARS, Job, Phase, Standing, settings_key


@dataclass(frozen=True)
class Entry:
    """One row of a study's results: a model, and the runs that score it."""

    name: str
    series: str
    settings: RunSettings
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class Plan:
    study: Study
    standing: Standing
    folds: tuple[Fold, ...] = ()

    @property
    def trial_count(self) -> int:
        return self.study.trials + len(self.heats)

    @property
    def searching(self) -> bool:
        return len(self.history()) < self.trial_count

    @property
    def done(self) -> bool:
        return not self.searching and next(self.ready_jobs(), None) is None

    def history(self, before: int | None = None) -> search.History:
        """The search trials that have ended, in order. A race's heats are its trials."""
        outcomes = self.standing.outcomes
        history = [(job, outcomes[job.key]) for job in self.heats if job.key in outcomes]
        for number in range(self.study.trials if before is None else before):
            if outcome := outcomes.get(key := search.trial_key(number)):
                job = search.trial_job(self.study, number, self.standing.choices[key])
                history.append((job, outcome))
        return history

    def known_to(self, job: Job) -> search.History:
        """The trials that a search trial may learn from."""
        return self.history(self._horizon(job.seed - search.FIRST_SEED))

    def ready_jobs(self) -> Iterator[Job]:
        """The jobs that have not ended and need not wait for another. Some may be running."""
        outcomes = self.standing.outcomes
        if self.searching:
            jobs = chain(self.heats, self._trial_jobs())
            return (job for job in jobs if job.key not in outcomes)
        waiting = [job for job in self.scoring_jobs() if job.key not in outcomes]
        if self.study.finalists:  # the runs on half of the data are the winner's
            finals = {job.key for entry in self.entries()[:-1] for job in entry.jobs}
            if finals - outcomes.keys():
                waiting = [job for job in waiting if job.key in finals or job.yardstick]
        return iter(waiting)

    @cached_property
    def heats(self) -> list[Job]:
        heats = []
        for variant in variants(self.study, self.study.settings) if self.study.finalists else []:
            steps = math.ceil(HEAT_SHARE * variant.settings.steps)
            settings = changed(variant.settings, {"steps": steps, "checks": 1})
            key, name = f"heat-{settings_key(variant.settings)}", f"{variant.name}, heat"
            heats.append(Job("search", key, name, settings, search.FIRST_SEED, model=variant.name))
        return heats

    def best_settings(self) -> RunSettings:
        """The best trial's settings so far; the study's own while there is none."""
        history = self.history()
        complete = [(job, outcome) for job, outcome in history if outcome.state == "complete"]
        if complete:
            best, _ = max(complete, key=lambda trial: trial[1].f1 or 0)
            return changed(self.study.settings, best.choice)
        if history and not self.searching:
            raise InputError(f"every trial failed: {history[0][1].reason}")
        return self.study.settings

    def entries(self) -> list[Entry]:
        """Of a race: the finalists from the best so far, then that one with half of the tracks."""
        models = variants(self.study, self.best_settings())
        if not self.study.finalists:
            return list(map(self._entry, models))
        heats = {job.model: self._mean_f1([job]) for job in self.heats}
        models.sort(key=lambda model: -heats[model.name])
        finalists = [self._entry(model) for model in models[: self.study.finalists]]
        finalists.sort(key=lambda entry: -self._mean_f1([j for j in entry.jobs if not j.fold]))
        best = finalists[0]
        half = {"data_fraction": best.settings.data_fraction / 2, "fraction_of": "tracks"}
        name = f"{best.name}, half of the tracks"
        return [*finalists, self._entry(Variant(name, name, changed(best.settings, half)))]

    def yardsticks(self) -> list[Entry]:
        rows = yardstick_rows(self.study, variants(self.study, self.best_settings()))
        entries = []
        for row, (yardstick, bars) in rows.items():
            jobs = []
            for fold in (None, *self.folds):
                settings = _for_fold(RunSettings(bars=bars, hop=self.study.settings.hop), fold)
                key, name = _in_fold(f"{yardstick}-{settings.bars}", row, fold)
                facts: dict[str, Any] = {"fold": fold, "yardstick": yardstick, "model": row}
                jobs.append(Job("yardstick", key, name, settings, seed=0, **facts))
            entries.append(Entry(row, row, RunSettings(bars=bars), tuple(jobs)))
        return entries

    def scoring_jobs(self) -> list[Job]:
        entries = self.entries() + self.yardsticks()
        jobs: dict[str, Job] = {}
        for job in (job for entry in entries for job in entry.jobs):
            jobs.setdefault(job.key, job)
        return list(jobs.values())

    def _entry(self, variant: Variant) -> Entry:
        jobs = []
        for fold, seed in product((None, *self.folds), range(self.study.seeds)):
            settings = _for_fold(variant.settings, fold)
            key = f"{settings_key(settings)}-seed-{seed}"
            key, name = _in_fold(key, f"{variant.name}, seed {seed}", fold)
            phase: Phase = "fold" if fold else "final"
            jobs.append(Job(phase, key, name, settings, seed, fold=fold, model=variant.name))
        return Entry(variant.name, variant.series, variant.settings, tuple(jobs))

    def _mean_f1(self, jobs: list[Job]) -> float:
        outcomes = [self.standing.outcomes.get(job.key) for job in jobs]
        return fmean([outcome.f1 for outcome in outcomes if outcome and outcome.f1] or [0])

    def _horizon(self, number: int) -> int:
        return max(number - self.study.parallel_trials + 1, 0)

    def _trial_jobs(self) -> Iterator[Job]:
        """Trials that were begun, then the next one if all that it learns from has ended."""
        taken: list[dict] = []
        for number in range(self.study.trials):
            choice = self.standing.choices.get(search.trial_key(number))
            if choice is None:
                known = self.history(self._horizon(number))
                if len(known) == self._horizon(number):
                    choice = search.choose(self.study, known, taken)
                    yield search.trial_job(self.study, number, choice)
                return
            taken.append(choice)
            yield search.trial_job(self.study, number, choice)


def _for_fold(settings: RunSettings, fold: Fold | None) -> RunSettings:
    bars = FOLD_BARS.get(fold[0]) if fold else None
    return changed(settings, {"bars": bars}) if bars else settings


def _in_fold(key: str, name: str, fold: Fold | None) -> tuple[str, str]:
    if fold is None:
        return key, name
    return f"{key}-{fold[0]}-{fold[1]}", f"{name}, fold {fold[1] + 1} by {fold[0]}"
