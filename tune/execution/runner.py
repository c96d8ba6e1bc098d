"""One job, from its settings to its scores and artifacts in MLflow."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace

import numpy as np
import torch

from datamodules.corpus import Corpus
from lightning_modules.calibration import fit_temperature, tempered
from lightning_modules.checks import Check, DivergedError
from tune.definition.schema import Study
from tune.execution.blending import blend_runs
from tune.execution.devices import is_out_of_memory
from tune.execution.packing import Packing
from tune.execution.training import Trained, Training
from tune.planning.jobs import HELD_OUT, MEMBERS_TAG, MODEL_FILE, OUT_OF_MEMORY, Job, Outcome
from tune.planning.search import History, should_prune
from tune.report.confusion import confusion_files
from tune.scoring.metrics import run_scores
from tune.scoring.predictions import PREDICTIONS_FILE, Predictions
from tune.scoring.stored_runs import StoredRuns
from tune.storage.artifacts import seal, write_artifacts
from tune.storage.stores import Stores
from tune.storage.tracking import TrackedRun

type OnStep = Callable[[float], None]


class Runner:
    """Runs one study's jobs."""

    def __init__(self, stores: Stores, corpus: Corpus, study: Study, gpu: int | None) -> None:
        self.stores = stores
        self.corpus = corpus
        self.study = study
        self.training = Training(corpus, gpu)
        self._held_out_metric = f"{HELD_OUT}_{corpus.target.track_measure}"
        self.packing = Packing(corpus, study)

    def run(self, job: Job, run: TrackedRun, earlier: History, on_step: OnStep) -> Outcome:
        """`earlier` has the trials that a search's trial is pruned against."""
        try:
            if job.choice:
                return self._try_choice(job, run, earlier, on_step)
            if job.settings.model == "blend":
                return self._blend(job, run)
            if job.folds:
                return self._cross_validate(job, run, on_step)
            return self._train_once(job, run, on_step)
        except DivergedError as error:
            return Outcome("failed", run.id, reason=str(error))
        except (MemoryError, RuntimeError) as error:
            if is_out_of_memory(error):
                return Outcome("failed", run.id, reason=OUT_OF_MEMORY)
            raise

    def _try_choice(self, job: Job, run: TrackedRun, earlier: History, on_step: OnStep) -> Outcome:
        """A search's trial: fold by fold, for as long as it keeps up. No model is kept."""
        folds = job.folds or (None,)
        parts: list[Predictions] = []
        curve: list[float] = []
        for tracks in map(self.corpus.splits, folds):
            if curve and should_prune(self.study, earlier, curve):
                break
            trained = self.training.train(
                job, tracks["train"], lambda share: on_step((len(parts) + share) / len(folds))
            )
            parts.append(self._predict(job, trained, HELD_OUT, tracks["validation"]))
            curve.append(run_scores(Predictions.join(parts))[self._held_out_metric])
            run.log({f"curve/{self._held_out_metric}": curve[-1]}, len(curve))
        score = self._held_out_score(run, Predictions.join(parts))
        is_complete = len(parts) == len(folds)
        return Outcome("complete" if is_complete else "pruned", run.id, score, tuple(curve))

    def _train_once(self, job: Job, run: TrackedRun, on_step: OnStep) -> Outcome:
        tracks, measure = self.corpus.splits(job.fold), self.corpus.target.measure

        def log(check: Check) -> None:
            curves = {k: v for k, v in asdict(check).items() if k != "step" and v is not None}
            curves[f"validation_{measure}"] = curves.pop("validation_score")
            run.log({f"curve/{name}": value for name, value in curves.items()}, check.step)

        validation = tracks["validation"]
        trained = self.training.train(job, tracks["train"], on_step, validation, log)
        split = HELD_OUT if job.fold else "validation"
        parts = [self._predict(job, trained, split, validation)]
        if job.phase == "final":
            parts = [_calibrate(job, trained, parts[0])]
        if not job.fold and job.phase != "search" and self.study.scores_test:
            parts.append(self._predict(job, trained, "test", tracks["test"]))
        self._keep(job, run, trained)
        score = self._score(run, Predictions.join(parts))[f"{split}_{measure}"]
        return Outcome("complete", run.id, score, trained.curve)

    def _cross_validate(self, job: Job, run: TrackedRun, on_step: OnStep) -> Outcome:
        """A model for each fold, then one of all the folds' tracks. Only the last is kept."""
        corpus, study = self.corpus, self.study
        fits = iter(range(count := len(job.folds) + study.final_fits))

        def train(tracks: np.ndarray) -> Trained:
            done = next(fits)
            on_step(done / count)
            return self.training.train(job, tracks, lambda share: on_step((done + share) / count))

        splits, test = [corpus.splits(fold) for fold in job.folds], corpus.split("test")
        held_out = Predictions.join(
            [self._predict(job, train(own["train"]), HELD_OUT, own["validation"]) for own in splits]
        )
        parts = []
        if study.scores_test:
            trained = train(np.setdiff1d(np.arange(len(corpus.tracks)), test))
            _calibrate(job, trained, held_out)
            parts.append(self._predict(job, trained, "test", test))
        if study.trains_on_all or not study.scores_test:
            trained = train(self.packing.seen)
        parts.insert(0, _calibrate(job, trained, held_out).by_track())
        self._keep(job, run, trained)
        return Outcome("complete", run.id, self._held_out_score(run, Predictions.join(parts)))

    def _blend(self, job: Job, run: TrackedRun) -> Outcome:
        if not job.members:
            return Outcome("failed", run.id, reason="every model that it could blend has failed")
        runs = StoredRuns(self.stores)
        blend, predictions, weights = blend_runs(job.members, self.study, self.corpus, runs)
        run.log(tags={MEMBERS_TAG: json.dumps(weights)})
        tracks = len(self.packing.seen)
        self._keep(job, run, Trained(blend, np.asarray, tracks, tracks))
        return Outcome("complete", run.id, self._held_out_score(run, predictions))

    def _predict(self, job: Job, trained: Trained, split: str, tracks: np.ndarray) -> Predictions:
        corpus, windows = self.corpus, self.corpus.scored_windows(job.settings, tracks)
        by_drummer = job.fold and job.fold[0] == "drummer"
        clusters = [t.source if by_drummer else t.cluster or t.name for t in corpus.tracks]
        return Predictions(
            corpus.target,
            np.full(len(windows), split),
            np.array([track.name for track in corpus.tracks])[windows["track"]],
            np.array(clusters)[windows["track"]],
            windows["first_bar"],
            corpus.labels[windows["track"]],
            trained.predict(windows),
            self.packing.answers(split)[windows["track"]],
        )

    def _keep(self, job: Job, run: TrackedRun, trained: Trained) -> None:
        """Log what the model cost, and save it."""
        if job.yardstick or trained.model is None:
            return
        gpu, parameters = self.training.gpu, trained.model.parameter_count
        on_gpu = gpu is not None and job.settings.model == "network"
        run.log(
            {
                "training_seconds": trained.seconds,
                "windows_trained": trained.windows_trained,
                "parameters": parameters,
                "data_fraction": job.settings.data_fraction,
            },
            params={"parameters": parameters, "windows": trained.windows},
            tags={"device": torch.cuda.get_device_name(gpu) if on_gpu else "cpu"},
        )
        write_artifacts(
            self.stores,
            run.id,
            {MODEL_FILE: self.packing.saved(trained.model, job.settings).to_bytes()},
        )
        seal(self.stores, run.id, MODEL_FILE)

    def _held_out_score(self, run: TrackedRun, predictions: Predictions) -> float:
        return self._score(run, predictions)[self._held_out_metric]

    def _score(self, run: TrackedRun, predictions: Predictions) -> dict[str, float]:
        """Log the scores and the predictions."""
        scores = run_scores(predictions)
        run.log(scores)
        run.client.log_table(run.id, predictions.to_table(), PREDICTIONS_FILE)
        seal(self.stores, run.id, PREDICTIONS_FILE)
        if predictions.target.is_exclusive:
            write_artifacts(self.stores, run.id, confusion_files(predictions))
        return scores


def _calibrate(job: Job, trained: Trained, unseen: Predictions) -> Predictions:
    """If the job asks for it, set a network's temperature from these, and give them at it."""
    if not (job.settings.calibrate and job.settings.model == "network") or job.yardstick:
        return unseen
    tracks = np.unique(unseen.track, return_inverse=True)[1]
    least = job.settings.least_temperature
    temperature = fit_temperature(unseen.target, unseen.outputs, unseen.label, tracks, least)
    trained.set_temperature(temperature)
    return replace(unseen, outputs=tempered(unseen.target, unseen.outputs, temperature))
