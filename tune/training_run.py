"""One job, from its settings to its scores and artifacts in MLflow."""

import time
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache

import numpy as np
import torch

from datamodules.batches import EncodedTracks
from datamodules.corpus import Corpus
from datamodules.window_datamodule import WindowDataModule, encode_corpus
from encoders.encoder import EncoderSettings
from lightning_modules.fit import Check, DivergedError, fit
from lightning_modules.inference import predict_windows
from lightning_modules.network import BODIES, Network
from lightning_modules.saved_model import SavedModel
from tune.confusion_plot import confusion_figure
from tune.jobs import MODEL_FILE, Job, Outcome
from tune.scores import PREDICTIONS_FILE, Predictions, run_scores
from tune.search import Pruner
from tune.tracking import TrackedRun

# The test split is scored by final runs only.
SCORED_SPLITS = {"search": ("validation",), "final": ("validation", "test")}


class Runner:
    """Runs jobs on one corpus, keeping its latest encoding for the next job."""

    def __init__(self, corpus: Corpus, gpu: int | None) -> None:
        self.corpus, self.gpu = corpus, gpu
        self._encoded: Callable[[EncoderSettings], EncodedTracks] = lru_cache(1)(
            lambda settings: encode_corpus(corpus, settings)
        )

    def run(
        self, job: Job, run: TrackedRun, pruner: Pruner | None, on_step: Callable[[float], None]
    ) -> Outcome:
        try:
            return self._run(job, run, pruner, on_step)
        except DivergedError as error:
            return Outcome("failed", run.id, reason=str(error))
        except (MemoryError, RuntimeError) as error:
            # On a CPU, torch reports a failed allocation as a plain RuntimeError.
            if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate" in str(error):
                return Outcome("failed", run.id, reason="out of memory; lower batch_size or --jobs")
            raise

    def _run(
        self, job: Job, run: TrackedRun, pruner: Pruner | None, on_step: Callable[[float], None]
    ) -> Outcome:
        settings = job.settings
        encoder = EncoderSettings(**settings.model_dump(include=set(EncoderSettings.model_fields)))
        group_size = BODIES[settings.network].group_size
        data = WindowDataModule(self.corpus, settings, job.seed, self._encoded(encoder), group_size)
        torch.manual_seed(job.seed)
        network = Network(data.spec, settings, len(self.corpus.classes))
        device = "cpu" if self.gpu is None else torch.cuda.get_device_name(self.gpu)
        run.log(
            params={"parameters": network.parameter_count, "windows": len(data.windows["train"])},
            tags={"device": device},
        )
        pruned = False

        def should_stop(check: Check) -> bool:
            nonlocal pruned
            curves = {f"curve/{k}": value for k, value in asdict(check).items() if k != "step"}
            run.log(curves, check.step)
            unfinished = check.step < settings.steps
            pruned = bool(pruner and pruner.should_prune(check.validation_f1) and unfinished)
            return pruned

        started = time.perf_counter()
        checks = fit(network, data, settings, on_step, should_stop, self.gpu)
        effort = {
            "training_seconds": time.perf_counter() - started,
            "windows_trained": checks[-1].step * settings.batch_size,
            "parameters": network.parameter_count,
            "data_fraction": settings.data_fraction,
        }
        predictions = self._predict(network, data, SCORED_SPLITS[job.phase])
        scores = run_scores(predictions)
        run.log(scores | effort, checks[-1].step)
        self._store(job, run, network, predictions)
        curve = tuple(check.validation_f1 for check in checks)
        return Outcome("pruned" if pruned else "complete", run.id, scores["validation_f1"], curve)

    def _predict(
        self, network: Network, data: WindowDataModule, splits: tuple[str, ...]
    ) -> Predictions:
        windows = np.concatenate([data.windows[split] for split in splits])
        network.to("cpu" if self.gpu is None else f"cuda:{self.gpu}")
        return Predictions(
            self.corpus.classes,
            np.repeat(splits, [len(data.windows[split]) for split in splits]),
            np.array([track.name for track in self.corpus.tracks])[windows["track"]],
            windows["first_bar"],
            self.corpus.labels[windows["track"]],
            predict_windows(network, data.encoded, windows),
        )

    def _store(self, job: Job, run: TrackedRun, network: Network, predictions: Predictions) -> None:
        classes = self.corpus.classes
        with run.artifacts() as folder:
            SavedModel(network.cpu(), job.settings, classes, self.corpus.name).save(
                folder / MODEL_FILE
            )
            (folder / PREDICTIONS_FILE).write_text(predictions.to_json())
            for split in SCORED_SPLITS[job.phase]:
                title = f"{job.name}\n{split} windows of {self.corpus.name}"
                figure = confusion_figure(predictions.of_split(split).confusion(), classes, title)
                figure.savefig(folder / f"confusion_{split}.png")
