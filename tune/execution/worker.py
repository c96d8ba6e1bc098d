"""A worker's loop: take a job that nobody holds, run it, record it, until the study is done."""

import math
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from datamodules import progress
from tune.definition.schema import digest
from tune.execution.assignment import Assignment
from tune.execution.devices import usable_gpu
from tune.execution.machine import private_bytes
from tune.execution.runner import Runner
from tune.planning import distributions
from tune.planning.jobs import OUT_OF_MEMORY, WINDOW_SETTINGS, Job, Outcome
from tune.planning.plan import Plan
from tune.storage.ledger import Ledger
from tune.storage.recovery import close_dead
from tune.storage.stores import Stores
from tune.storage.tracking import LOCK_TAG, TrackedRun

warnings.filterwarnings("ignore", module="mlflow")

POLL_SECONDS = 0.5
REPORT_SECONDS = 0.25

# One death may be bad luck. A job that takes two workers with it is using up the memory.
MAX_DEATHS = 2
MAX_GROWTH_BYTES = 700 * 2**20


class Worker:
    def __init__(self, assignment: Assignment, number: int, tell: Callable[..., None]) -> None:
        self.assignment = assignment
        self.study = assignment.study
        self.tell = tell
        self.stores = Stores(assignment.places)
        self.ledger = Ledger(self.stores.optuna, self.study.name, assignment.parent_id)
        self.parent = TrackedRun(self.stores.mlflow, assignment.parent_id)
        gpu, why_not = usable_gpu(number)
        if why_not:
            tell(remark=f"The GPU can't be used ({why_not}), so the processor trains.")
        self.runner = Runner(self.stores, assignment.corpus, self.study, gpu)
        # CUDA's own start-up would count as growth, and a GPU's tensors are not in this memory.
        self._bytes_allowed = private_bytes() + MAX_GROWTH_BYTES if gpu is None else math.inf
        self.is_spent = False
        """torch neither recovers from a failed allocation nor gives back a large model's memory."""

    def do_next_job(self) -> bool:
        """False when the study is done. It waits for other workers' jobs, as any may die."""
        plan = self.assignment.plan(self.ledger)
        if plan.done:
            return False
        if not any(self._try(job) for job in plan.ready_jobs()):
            time.sleep(POLL_SECONDS)
        return True

    def _try(self, job: Job) -> bool:
        lock = f"{self.parent.id}/{job.key}"
        with self.stores.locks.hold(lock) as held:
            if held:
                close_dead(self.stores, lock, self.ledger)
                plan = self.assignment.plan(self.ledger)
                if job.key not in plan.standing.outcomes:
                    self._attempt(job, lock, plan)
            return held

    def _attempt(self, job: Job, lock: str, plan: Plan) -> None:
        command_id, settings = self.assignment.command_id, job.settings
        self.tell(job=job.key, name=job.name, share_done=0)
        tags = {"phase": job.phase, "model": job.model or f"{settings.encoder} {settings.kind}"}
        run = self.parent.start_child(job.name, tags | {LOCK_TAG: lock})
        space = distributions.recorded(self.study)
        trial_id = self.ledger.start(job, space, run.id, lock, command_id)
        params = settings.model_dump(include=WINDOW_SETTINGS if job.yardstick else None)
        if params.get("grammar"):  # too long for MLflow, and kept in the study's own file
            params["grammar"] = digest(settings.grammar)
        fold = {"fold": f"{job.fold[1] + 1} by {job.fold[0]}"} if job.fold else {}
        run.log(params=params | {"seed": job.seed} | fold)
        if plan.standing.deaths[job.key, command_id] >= MAX_DEATHS:
            outcome = Outcome("failed", run.id, reason=OUT_OF_MEMORY)
        else:
            earlier = plan.known_to(job) if job.choice else []
            with progress.listener.set(partial(self._tell_preparing, job)):
                outcome = self.runner.run(job, run, earlier, self._reporter(job))
        run.log(
            tags={"outcome": outcome.state} | ({"why": outcome.reason} if outcome.reason else {})
        )
        run.end("FAILED" if outcome.state == "failed" else "FINISHED")
        if not self.ledger.end(trial_id, outcome):
            run.end("KILLED")
        self.is_spent = outcome.reason == OUT_OF_MEMORY or private_bytes() > self._bytes_allowed
        if not self.is_spent:
            self.tell(job=None)

    def _tell_preparing(self, job: Job, line: str) -> None:
        self.tell(job=job.key, name=job.name, share_done=0, preparing=line)

    def _reporter(self, job: Job) -> Callable[[float], Any]:
        due = 0.0

        def report(share_done: float) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + REPORT_SECONDS
                self.tell(job=job.key, name=job.name, share_done=share_done)

        return report
