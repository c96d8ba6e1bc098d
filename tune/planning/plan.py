"""Which jobs a study needs, given what has been done. Every worker comes to the same answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import fmean

from datamodules.corpus import Fold
from encoders.errors import InputError
from lightning_modules.settings import RunSettings
from tune.definition.models import (
    StudyModel,
    Yardstick,
    on_half_of_the_tracks,
    study_models,
    yardsticks,
)
from tune.definition.schema import HEAT_SHARE, Study, changed
from tune.planning import search
from tune.planning.jobs import FOLD_BARS, Job, Phase, Standing, settings_key


@dataclass(frozen=True)
class Plan:
    study: Study
    standing: Standing
    folds: tuple[Fold, ...] = ()
    trial_folds: tuple[Fold, ...] = ()
    """What a search's trials are scored on. Without any, that is the validation split."""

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
                history.append((self._trial(number, self.standing.choices[key]), outcome))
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
            finals = {job.key for model in self.models()[:-1] for job in self.jobs_of(model)}
            if finals - outcomes.keys():
                waiting = [job for job in waiting if job.key in finals or job.yardstick]
        return iter(waiting)

    @cached_property
    def heats(self) -> list[Job]:
        heats = []
        for model in study_models(self.study, self.study.settings) if self.study.finalists else []:
            steps = math.ceil(HEAT_SHARE * model.settings.steps)
            settings = changed(model.settings, {"steps": steps, "checks": 1})
            key, name = f"heat-{settings_key(model.settings)}", f"{model.name}, heat"
            heats.append(Job("search", key, name, settings, search.FIRST_SEED, model=model.name))
        return heats

    def best_settings(self) -> RunSettings:
        """The best trial's settings so far; the study's own while there is none."""
        history = self.history()
        complete = [(job, outcome) for job, outcome in history if outcome.state == "complete"]
        if complete:
            best, _ = max(complete, key=lambda trial: trial[1].score or 0)
            return changed(self.study.settings, best.choice)
        if history and not self.searching:
            raise InputError(f"every trial failed: {history[0][1].reason}")
        return self.study.settings

    def models(self) -> list[StudyModel]:
        """Of a race: the finalists from the best so far, then that one with half of the tracks."""
        if not self.study.finalists:
            return self._unfolded
        heats = {job.model: self._mean_score([job]) for job in self.heats}
        finalists = sorted(self._unfolded, key=lambda m: -heats[m.name])[: self.study.finalists]
        finalists.sort(key=lambda m: -self._mean_score([j for j in self.jobs_of(m) if not j.fold]))
        return [*finalists, on_half_of_the_tracks(finalists[0])]

    def yardsticks(self) -> list[Yardstick]:
        return yardsticks(self.study, self._unfolded)

    def scoring_jobs(self) -> list[Job]:
        jobs: dict[str, Job] = {}
        for model in [*self.models(), *self.yardsticks()]:
            for job in self.jobs_of(model):
                jobs.setdefault(job.key, job)
        return list(jobs.values())

    def jobs_of(self, model: StudyModel) -> list[Job]:
        """A run for each seed, on the split and on each fold."""
        yardstick = model.title if isinstance(model, Yardstick) else ""
        jobs = []
        for fold in (None, *self.folds):
            settings = _for_fold(model.settings, fold)
            phase: Phase = "yardstick" if yardstick else "fold" if fold else "final"
            place = [f"fold {fold[1] + 1} by {fold[0]}"] if fold else []
            shared_key = "-".join(
                map(str, [yardstick or "run", settings_key(settings), *(fold or ())])
            )
            for seed in range(self.study.seeds if model.has_seeds else 1):
                name = self._run_name(model, place if yardstick else [*place, f"seed {seed}"])
                key = f"{shared_key}-seed-{seed}"
                jobs.append(Job(phase, key, name, settings, seed, {}, fold, yardstick, model.name))
        return jobs

    @cached_property
    def _unfolded(self) -> list[StudyModel]:
        return study_models(self.study, self.best_settings())

    def _run_name(self, model: StudyModel, run: list[str]) -> str:
        """It begins with what differs, since MLflow shows only a name's start."""
        if isinstance(model, Yardstick) or (len(self._unfolded) > 1 and not model.details):
            return ", ".join([model.name, *run])
        if len({other.title for other in self._unfolded}) > 1:
            return ", ".join([*reversed(model.details), model.title, *run])
        return ", ".join([*reversed(model.details), *run, model.title])

    def _mean_score(self, jobs: list[Job]) -> float:
        """Of the runs that have ended. One that failed counts as 0."""
        outcomes = [self.standing.outcomes.get(job.key) for job in jobs]
        return fmean([outcome.score or 0 for outcome in outcomes if outcome] or [0])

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
                    yield self._trial(number, search.choose(self.study, known, taken))
                return
            taken.append(choice)
            yield self._trial(number, choice)

    def _trial(self, number: int, choice: dict) -> Job:
        return search.trial_job(self.study, number, choice, self.trial_folds)


def _for_fold(settings: RunSettings, fold: Fold | None) -> RunSettings:
    if fold is None:
        return settings
    if bars := FOLD_BARS.get(fold[0]):
        settings = changed(settings, {"window": "bars", "bars": bars})
    return changed(settings, {"hop": min(settings.hop, settings.bars), "every_bar": True})
