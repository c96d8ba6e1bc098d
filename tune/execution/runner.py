"""One job, from its settings to its scores and artifacts in MLflow."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache, partial

import numpy as np
import torch

from datamodules.batching.batches import EncodedTracks
from datamodules.corpus import Corpus
from datamodules.window_datamodule import WindowDataModule, encode_corpus
from encoders.settings import EncoderSettings
from lightning_modules.calibration import fit_temperature
from lightning_modules.fit import Check, DivergedError, fit
from lightning_modules.inference import predict_windows
from lightning_modules.models.yardsticks import predict_with_yardstick
from lightning_modules.networks.network import BODIES, Network
from lightning_modules.saved_model import Description, SavedModel
from tune.planning.jobs import HELD_OUT, MODEL_FILE, OUT_OF_MEMORY, Job, Outcome
from tune.planning.search import Pruner
from tune.report.confusion import confusion_files
from tune.scoring.metrics import run_scores
from tune.scoring.predictions import PREDICTIONS_FILE, Predictions
from tune.storage.artifacts import seal, write_artifacts
from tune.storage.stores import Stores
from tune.storage.tracking import TrackedRun


class Runner:
    """Runs jobs on one corpus, keeping its latest encoding for the next job."""

    def __init__(self, stores: Stores, corpus: Corpus, notice: str, gpu: int | None) -> None:
        self.stores = stores
        self.corpus = corpus
        self.notice = notice
        self.gpu = gpu
        self._encoded: Callable[[EncoderSettings], EncodedTracks] = lru_cache(1)(
            lambda settings: encode_corpus(corpus, settings)
        )

    def run(
        self, job: Job, run: TrackedRun, pruner: Pruner | None, on_step: Callable[[float], None]
    ) -> Outcome:
        try:
            if job.yardstick:
                return self._run_yardstick(job, run)
            return self._run_network(job, run, pruner, on_step)
        except DivergedError as error:
            return Outcome("failed", run.id, reason=str(error))
        except (MemoryError, RuntimeError) as error:
            # On a CPU, torch reports a failed allocation as a plain RuntimeError.
            words = ("allocate", "bad_alloc", "out of memory", "could not create a primitive")
            if isinstance(error, MemoryError) or any(word in str(error) for word in words):
                return Outcome("failed", run.id, reason=OUT_OF_MEMORY)
            raise

    def _run_network(
        self, job: Job, run: TrackedRun, pruner: Pruner | None, on_step: Callable[[float], None]
    ) -> Outcome:
        settings, corpus = job.settings, self.corpus
        bucket_size = BODIES[settings.network].bucket_size if self.gpu is None else _one_bucket
        data = WindowDataModule(
            corpus, settings, job.seed, self._encoded(settings.of_encoder()), bucket_size, job.fold
        )
        torch.manual_seed(job.seed)
        network = Network(data.spec, settings, len(corpus.classes))
        device = "cpu" if self.gpu is None else torch.cuda.get_device_name(self.gpu)
        run.log(
            params={"parameters": network.parameter_count, "windows": len(data.windows["train"])},
            tags={"device": device},
        )
        pruned = False

        def should_stop(check: Check) -> bool:
            nonlocal pruned
            curves = {k: v for k, v in asdict(check).items() if k != "step" and v is not None}
            run.log({f"curve/{name}": value for name, value in curves.items()}, check.step)
            unfinished = check.step < settings.steps
            pruned = bool(pruner and pruner.should_prune(check.validation_f1) and unfinished)
            return pruned

        started = time.perf_counter()
        checks = fit(network, data, settings, on_step, should_stop, self.gpu, blind=bool(job.fold))
        effort = {
            "training_seconds": time.perf_counter() - started,
            "windows_trained": checks[-1].step * settings.batch_size,
            "parameters": network.parameter_count,
            "data_fraction": settings.data_fraction,
        }
        run.log(effort)
        network.to("cpu" if self.gpu is None else f"cuda:{self.gpu}")
        if settings.calibrate and job.phase == "final":
            windows = data.windows["validation"]
            probabilities = predict_windows(network, data.encoded, windows)
            tracks = windows["track"]
            network.temperature.fill_(fit_temperature(probabilities, corpus.labels[tracks], tracks))
        write_artifacts(self.stores, run.id, {MODEL_FILE: self._saved(network, job).to_bytes()})
        seal(self.stores, run.id, MODEL_FILE)
        scored = {split: data.windows[split] for split in _scored_splits(job)}
        score = self._score(job, run, scored, partial(predict_windows, network, data.encoded))
        curve = tuple(check.validation_f1 for check in checks)
        return Outcome("pruned" if pruned else "complete", run.id, score, curve)

    def _saved(self, network: Network, job: Job) -> SavedModel:
        seen = [track.notes for track in self.corpus.tracks if track.split != "test"]
        metres = Counter(str(metre) for notes in seen for metre in notes.metres)
        description = Description(
            settings=job.settings,
            classes=self.corpus.classes,
            trained_on=self.corpus.name,
            metres=tuple(metre for metre, _ in metres.most_common()),
            notice=self.notice,
        )
        digests = frozenset(notes.digest for notes in seen)
        return SavedModel(network, description, digests, self.corpus.seen_signatures)

    def _run_yardstick(self, job: Job, run: TrackedRun) -> Outcome:
        corpus, settings, tracks = self.corpus, job.settings, self.corpus.splits(job.fold)
        train = corpus.windows(settings.bars, tracks["train"], settings.hop)
        scored = {s: corpus.scored_windows(settings, tracks[s]) for s in _scored_splits(job)}
        predict = partial(
            predict_with_yardstick, job.yardstick, corpus, train, sees_tempo=settings.tempo
        )
        return Outcome("complete", run.id, self._score(job, run, scored, predict))

    def _score(
        self,
        job: Job,
        run: TrackedRun,
        scored: dict[str, np.ndarray],
        predict: Callable[[np.ndarray], np.ndarray],
    ) -> float:
        """Log the scores and predictions, and return the F1 of the validation or held-out part."""
        corpus, windows = self.corpus, np.concatenate(list(scored.values()))
        splits = [HELD_OUT] if job.fold else list(scored)
        by_drummer = job.fold and job.fold[0] == "drummer"
        clusters = [t.source if by_drummer else t.cluster or t.name for t in corpus.tracks]
        predictions = Predictions(
            corpus.classes,
            np.repeat(splits, [len(part) for part in scored.values()]),
            np.array([track.name for track in corpus.tracks])[windows["track"]],
            np.array(clusters)[windows["track"]],
            windows["first_bar"],
            corpus.labels[windows["track"]],
            predict(windows),
        )
        scores = run_scores(predictions)
        run.log(scores)
        run.client.log_table(run.id, predictions.to_table(), PREDICTIONS_FILE)
        seal(self.stores, run.id, PREDICTIONS_FILE)
        write_artifacts(self.stores, run.id, confusion_files(predictions, splits))
        return scores[f"{splits[0]}_f1"]


def _scored_splits(job: Job) -> list[str]:
    """Only final runs see the test split."""
    return ["validation"] if job.fold or job.phase == "search" else ["validation", "test"]


def _one_bucket(batch_size: int, length: float) -> int:
    """On a GPU, padding costs less than launching each group's kernels."""
    return batch_size
