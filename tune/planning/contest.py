"""The plan of a study that chooses on folds: one cross-validated run of each model, and a blend."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lightning_modules.settings import RunSettings
from tune.definition.models import StudyModel, Yardstick, on_half_of_the_tracks
from tune.definition.schema import digest
from tune.planning.jobs import Job, Phase, settings_key
from tune.planning.plan import Plan

BLEND = "blend"


@dataclass(frozen=True)
class Contest(Plan):
    @cached_property
    def heats(self) -> list[Job]:
        return []

    @property
    def half(self) -> StudyModel | None:
        """It shows whether more data would help."""
        return on_half_of_the_tracks(self._unfolded[0]) if self.study.finalists else None

    def models(self) -> list[StudyModel]:
        models = [*self._unfolded, *filter(None, [self.half])]
        if self.study.blend and len(self._unfolded) > 1:
            instrument = self.study.settings.instrument
            settings = RunSettings(model="blend", window="track", instrument=instrument)
            models.append(StudyModel(BLEND, (), settings, BLEND))
        return models

    def yardsticks(self) -> list[Yardstick]:
        settings = RunSettings(model="trees", window="track")
        return (
            [Yardstick(self.study.target.guess_name, (), settings)] if self.study.yardsticks else []
        )

    def ready_jobs(self) -> Iterator[Job]:
        outcomes = self.standing.outcomes
        waiting = [job for job in self.scoring_jobs() if job.key not in outcomes]
        return iter([job for job in waiting if job.settings.model != "blend"] or waiting)

    def jobs_of(self, model: StudyModel) -> list[Job]:
        """A run for each seed. Only networks, and so blends of them, have more than one."""
        if model.settings.model == "blend":
            of_members = {own.name: self.jobs_of(own) for own in self._unfolded}
            seeds = max(map(len, of_members.values()))
            return [self._blend_job(model, of_members, seed, seeds) for seed in range(seeds)]
        yardstick = model.title if isinstance(model, Yardstick) else ""
        phase: Phase = "yardstick" if yardstick else "final"
        seeds = self.study.seeds if model.has_seeds else 1
        return [
            Job(
                phase,
                f"{yardstick or 'folds'}-{settings_key(model.settings)}-seed-{seed}",
                _run_name(model, seed, seeds),
                model.settings,
                seed,
                yardstick=yardstick,
                model=model.name,
                folds=self.folds,
            )
            for seed in range(seeds)
        ]

    def _blend_job(
        self, blend: StudyModel, of_members: dict[str, list[Job]], seed: int, seeds: int
    ) -> Job:
        keys, run_ids = {}, {}
        for name, jobs in of_members.items():
            job = jobs[seed % len(jobs)]
            outcome = self.standing.outcomes.get(job.key)
            if not outcome or outcome.state == "complete":
                keys[name], run_ids[name] = job.key, outcome.run_id if outcome else ""
        key, name = f"blend-{digest(list(keys.items()))}-seed-{seed}", _run_name(blend, seed, seeds)
        return Job("final", key, name, blend.settings, seed, model=blend.name, members=run_ids)


def _run_name(model: StudyModel, seed: int, seeds: int) -> str:
    return f"{model.name}, seed {seed}" if seeds > 1 else model.name
