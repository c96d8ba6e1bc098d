"""Which jobs a study needs, given what has been done. Every worker comes to the same answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from datamodules.corpus import Fold
from encoders.errors import InputError
from lightning_modules.settings import RunSettings
from tune import search
from tune.config import Study, changed
from tune.jobs import FOLD_BARS, Job, Phase, settings_key
from tune.ledger import Standing
from tune.variants import variants, yardstick_rows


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
            jobs = []
            for fold, seed in product((None, *self.folds), range(self.study.seeds)):
                settings = changed(variant.settings, {"bars": FOLD_BARS} if fold else {})
                key = f"{settings_key(settings)}-seed-{seed}"
                key, name = _in_fold(key, f"{variant.name}, seed {seed}", fold)
                phase: Phase = "fold" if fold else "final"
                jobs.append(Job(phase, key, name, settings, seed, fold=fold, model=variant.name))
            entries.append(Entry(variant.name, variant.series, variant.settings, tuple(jobs)))
        return entries

    def yardsticks(self) -> list[Entry]:
        rows = yardstick_rows(self.study, variants(self.study, self.best_settings()))
        entries = []
        for row, (yardstick, bars) in rows.items():
            jobs = []
            for fold in (None, *self.folds):
                settings = RunSettings(bars=FOLD_BARS if fold else bars)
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
