"""Which jobs a study needs, given what has been done. Every worker comes to the same answer."""

from collections.abc import Iterator
from dataclasses import dataclass

from encoders.errors import InputError
from lightning_modules.settings import RunSettings
from tune import search
from tune.config import Study, changed
from tune.jobs import Job, settings_key
from tune.ledger import Standing


@dataclass(frozen=True)
class Entry:
    """One row of a study's results: a model, and the runs that score it."""

    name: str
    settings: RunSettings
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class Plan:
    study: Study
    standing: Standing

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
            best, _ = max(complete, key=lambda trial: trial[1].validation_f1 or 0)
            return changed(self.study.settings, best.choice)
        if history and not self.searching:
            raise InputError(f"every trial failed: {history[0][1].reason}")
        return self.study.settings

    def entries(self) -> list[Entry]:
        settings = self.best_settings()
        name, key = f"{settings.encoder} {settings.network}", settings_key(settings)
        jobs = [
            Job("final", f"{key}-seed-{seed}", f"{name}, seed {seed}", settings, seed)
            for seed in range(self.study.seeds)
        ]
        return [Entry(name, settings, tuple(jobs))]

    def scoring_jobs(self) -> list[Job]:
        return [job for entry in self.entries() for job in entry.jobs]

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
