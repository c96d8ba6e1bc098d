"""Progress on standard error: live bars in a terminal, and plain lines in a log."""

import time
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from encoders.text import counted
from tune.planning.cost import Estimator, makespan
from tune.planning.jobs import Job, Outcome
from tune.planning.plan import Plan
from tune.scoring.metrics import WORDS
from tune.terminal import note

LOG_SECONDS = 60


class StudyProgress:
    def __init__(self, plan: Plan, estimator: Estimator, workers: int) -> None:
        self.estimator = estimator
        self.workers = workers
        self.total = plan.trial_count + len(plan.scoring_jobs())
        self._remaining = estimator.remaining(plan)
        self._closing_seconds = estimator.closing_seconds()
        self._proviso = ""
        if plan.searching and not plan.heats:
            self._proviso = ", or more if the search picks a larger model"
        self._seen = set(plan.standing.outcomes)
        self._first_news: dict[str, tuple[float, float]] = {}
        self._pace: dict[str, tuple[float, float]] = {}
        self._seconds_left = self._schedule({})
        self._logged = time.monotonic()
        console = Console(stderr=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        self._bars = Progress(
            *columns,
            TextColumn("{task.fields[left]}"),
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not console.is_terminal,
        )
        self._study_bar = self._bars.add_task("starting", total=self.total, left="")
        self._worker_bars = [
            self._bars.add_task("", left="", visible=False) for _ in range(workers)
        ]

    def __enter__(self) -> Self:
        kept = self.total - len(self._remaining)
        earlier = f" ({kept} done before)" if kept else ""
        note(
            f"{counted(len(self._remaining), 'run')} to train{earlier}, "
            f"{self.workers} at a time. Expect about {duration(self._seconds_left)}{self._proviso}."
        )
        if not self._bars.disable:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def show_outcomes(self, plan: Plan) -> None:
        self._remaining = self.estimator.remaining(plan)
        self._seconds_left = self._schedule({})
        outcomes = plan.standing.outcomes
        for job in [job for job, _ in plan.history()] + plan.scoring_jobs():
            if job.key in outcomes and job.key not in self._seen:
                self._seen.add(job.key)
                self._log(_describe(job, outcomes[job.key], WORDS[plan.study.target.measure]))

    def show_training(self, training: dict[int, dict[str, Any]]) -> None:
        now = time.monotonic()
        shares = {
            news["job"]: news["share_done"] for news in training.values() if news["share_done"]
        }
        for key in shares.keys() & self._remaining.keys():
            since, first_share = self._first_news.setdefault(key, (now, shares[key]))
            self._pace[key] = now - since, (shares[key] - first_share) * self._remaining[key]
        self._seconds_left = self._schedule(shares)
        done = self.total - len(self._remaining)
        self._bars.update(
            self._study_bar,
            description=f"{done} of {self.total} runs",
            completed=done + sum(shares.values()),
            left=f"{duration(self._seconds_left)} left",
        )
        for number, bar in enumerate(self._worker_bars):
            news = training.get(number, {"name": "", "share_done": 0})
            share, stage = news["share_done"], news.get("preparing")
            name = f"  {news['name']}, {stage}" if stage else f"  {news['name']}"
            self._bars.update(
                bar, description=name, completed=100 * share, visible=bool(share or stage)
            )
        if self._bars.disable and training and now - self._logged > LOG_SECONDS:
            self._log("; ".join(map(_under_way, training.values())))

    def _log(self, text: str) -> None:
        self._logged = time.monotonic()
        left = f"; about {duration(self._seconds_left)} left" if self._remaining else ""
        note(f"[{self.total - len(self._remaining)}/{self.total}] {text}{left}")

    def _schedule(self, shares: dict[str, float]) -> float:
        """The time left, with estimates scaled by how this machine has kept up with them."""
        spent, expected = (5 + sum(pace[part] for pace in self._pace.values()) for part in (0, 1))
        work = [seconds * (1 - shares.get(key, 0)) for key, seconds in self._remaining.items()]
        seconds = makespan(sorted(work, reverse=True), self.workers) + self._closing_seconds
        return seconds * spent / expected


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds / 5) * 5, 5)} s"
    if seconds < 300:
        return f"{round(seconds / 30) / 2:g} min"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _under_way(news: dict[str, Any]) -> str:
    stage = news.get("preparing")
    return f"{news['name']}, {stage}" if stage else f"{news['name']} at {news['share_done']:.0%}"


def _describe(job: Job, outcome: Outcome, score: str) -> str:
    if outcome.state == "failed":
        return f"{job.name} failed: {outcome.reason}"
    if outcome.state == "pruned":
        return f"{job.name}: {score} on {len(outcome.curve)} folds {outcome.score:.3f}, pruned"
    if job.folds or job.members:
        return f"{job.name}: {score} on folds {outcome.score:.3f}"
    return f"{job.name}: {'held-out' if job.fold else 'validation'} {score} {outcome.score:.3f}"
