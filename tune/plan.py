"""Which jobs a study needs, given what has been done. Every worker comes to the same answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from datamodules.corpus import Fold
from encoders.errors import InputError
from lightning_modules.settings import RunSettings
from tune import search
from tune.config import Study, changed
from tune.jobs import YARDSTICKS, Job, Phase, settings_key
from tune.ledger import Standing
from tune.variants import variants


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
    def searching(self) -> bool:
        return len(self.history()) < self.study.trials

    @property
    def done(self) -> bool:
        return not self.searching and next(self.ready_jobs(), None) is None

    def history(self, before: int | None = None) -> search.History:
        """The search trials that have ended, in order."""
        history = []
        for number in range(self.study.trials if before is None else before):
            if outcome := self.standing.outcomes.get(key := search.trial_key(number)):
                job = search.trial_job(self.study, number, self.standing.choices[key])
                history.append((job, outcome))
        return history

    def known_to(self, job: Job) -> search.History:
        """The trials that a search trial may learn from."""
        return self.history(self._horizon(job.seed - search.FIRST_SEED))

    def ready_jobs(self) -> Iterator[Job]:
        """The jobs that have not ended and need not wait for another. Some may be running."""
        jobs = self._trial_jobs() if self.searching else iter(self.scoring_jobs())
        return (job for job in jobs if job.key not in self.standing.outcomes)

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
        entries = []
        for variant in variants(self.study, self.best_settings()):
            name, settings, key = variant.name, variant.settings, settings_key(variant.settings)
            jobs = []
            for fold in (None, *self.folds):
                phase: Phase = "fold" if fold else "final"
                for seed in range(self.study.seeds):
                    job_key, job_name = _in_fold(f"{key}-seed-{seed}", f"{name}, seed {seed}", fold)
                    jobs.append(Job(phase, job_key, job_name, settings, seed, {}, fold, model=name))
            entries.append(Entry(name, variant.series, settings, tuple(jobs)))
        return entries

    def yardsticks(self) -> list[Entry]:
        """At each number of bars that a model has, so that they are scored on the same windows."""
        lengths = {v.settings.bars: None for v in variants(self.study, self.best_settings())}
        entries = []
        for bars, yardstick in product(lengths, YARDSTICKS if self.study.yardsticks else ()):
            name = f"{yardstick}, {bars} bars" if len(lengths) > 1 else yardstick
            settings, key = RunSettings(bars=bars), f"{yardstick}-{bars}"
            jobs = tuple(
                Job("yardstick", *_in_fold(key, name, fold), settings, 0, {}, fold, yardstick, name)
                for fold in (None, *self.folds)
            )
            entries.append(Entry(name, name, settings, jobs))
        return entries

    def scoring_jobs(self) -> list[Job]:
        entries = self.entries() + self.yardsticks()
        jobs: dict[str, Job] = {}
        for job in (job for entry in entries for job in entry.jobs):
            jobs.setdefault(job.key, job)
        return list(jobs.values())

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


def _in_fold(key: str, name: str, fold: Fold | None) -> tuple[str, str]:
    if fold is None:
        return key, name
    return f"{key}-{fold[0]}-{fold[1]}", f"{name}, fold {fold[1] + 1} by {fold[0]}"
