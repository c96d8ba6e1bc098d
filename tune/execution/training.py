"""One model of any kind, trained on some of a corpus's tracks."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import torch

from datamodules.batching.batches import EncodedTracks
from datamodules.batching.encoded_corpus import encode_corpus
from datamodules.batching.sampling import fraction_of, thinned
from datamodules.batching.window_rows import WindowRows
from datamodules.corpus import Corpus
from encoders.profiles.rows import Row
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings
from lightning_modules.checks import Check
from lightning_modules.inference import predict_windows
from lightning_modules.models.model import Model
from lightning_modules.models.network_model import NetworkModel
from lightning_modules.models.row_model import RowModel, most_rows
from lightning_modules.networks.network import Network, bucket_size_of
from lightning_modules.settings import RunSettings
from tune.planning.jobs import Job

type RowsOf = Callable[[np.ndarray], list[Row]]

FEWEST_WINDOWS_KEPT = 100_000
FEWEST_WINDOWS_CHECKED = 512
WINDOWS_AT_ONCE = 2000
_OF_ROWS = {"without", "window", "bars", "tempo", *EncoderSettings.model_fields}


@dataclass(frozen=True)
class Trained:
    model: Model | None
    """None for a plain guess."""
    predict: Callable[[np.ndarray], np.ndarray]
    """Outputs for any windows of the corpus."""
    windows: int
    windows_trained: int
    seconds: float = 0.0
    curve: tuple[float, ...] = ()

    def set_temperature(self, temperature: float) -> None:
        assert isinstance(self.model, NetworkModel)
        self.model.network.temperature.fill_(temperature)


class Training:
    """Keeps the corpus's latest encoding, and its latest rows, for the next model."""

    def __init__(self, corpus: Corpus, gpu: int | None) -> None:
        self.corpus = corpus
        self.gpu = gpu
        self._encoded: Callable[[EncoderSettings], EncodedTracks] = lru_cache(1)(
            partial(encode_corpus, corpus)
        )
        self._rows: tuple[dict, RowsOf] | None = None

    def train(
        self,
        job: Job,
        tracks: np.ndarray,
        on_step: Callable[[float], None],
        validation: np.ndarray | None = None,
        on_check: Callable[[Check], None] = lambda check: None,
    ) -> Trained:
        """Only a network looks at the `validation` tracks."""
        if job.yardstick:  # it knows only the classes that are scored
            tracks = tracks[[self.corpus.tracks[track].is_scored for track in tracks]]
        if job.only_guesses:
            return self._guess(job.settings, tracks)
        if job.settings.model != "network":
            return self._row_model(job, tracks)
        # Lightning takes seconds to import, and only networks need it.
        from datamodules.window_datamodule import WindowDataModule
        from lightning_modules.fit import fit

        settings, corpus = job.settings, self.corpus
        # Without any, one check of a training track still shows whether the loss has diverged.
        splits = {"train": tracks, "validation": tracks[:1] if validation is None else validation}
        bucket_size = bucket_size_of(settings.network) if self.gpu is None else _one_bucket
        shared = None if make_encoder(settings).learns else self._encoded(settings.of_encoder())
        drawn = settings.steps * settings.batch_size
        most = max(drawn, FEWEST_WINDOWS_KEPT) / settings.data_fraction
        data = WindowDataModule(corpus, settings, job.seed, shared, bucket_size, splits, most)
        # All checks together see no more windows than training does.
        checked = max(drawn // settings.checks, FEWEST_WINDOWS_CHECKED)
        windows = data.windows["validation"]
        data.windows["validation"] = windows[:: -(-len(windows) // checked)]
        torch.manual_seed(job.seed)
        network = Network(data.spec, settings, corpus.target)
        blind, started = validation is None or bool(job.fold), time.perf_counter()
        checks = fit(network, data, settings, on_step, on_check, self.gpu, blind)
        network.to("cpu" if self.gpu is None else f"cuda:{self.gpu}")
        return Trained(
            NetworkModel(network, data.encoded.encoder),
            partial(predict_windows, network, data.encoded),
            len(data.windows["train"]),
            checks[-1].step * settings.batch_size,
            time.perf_counter() - started,
            tuple(check.validation_score for check in checks),
        )

    def _row_model(self, job: Job, tracks: np.ndarray) -> Trained:
        settings, corpus, started = job.settings, self.corpus, time.perf_counter()
        windows = corpus.training_windows(settings, tracks, FEWEST_WINDOWS_KEPT)
        windows = fraction_of(windows, corpus.class_numbers, settings, job.seed)
        windows = thinned(windows, corpus.class_numbers, settings, most_rows(len(tracks)))
        rows, track = self._rows_for(settings), windows["track"]
        model = RowModel.fit(
            rows(windows),
            corpus.labels[track],
            corpus.clusters[track],
            settings,
            corpus.target,
        )
        seconds = time.perf_counter() - started

        def predict(windows: np.ndarray) -> np.ndarray:
            parts = np.split(windows, range(WINDOWS_AT_ONCE, len(windows), WINDOWS_AT_ONCE))
            return np.concatenate([model.predict_rows(rows(part)) for part in parts])

        return Trained(model, predict, len(track), len(track), seconds)

    def _rows_for(self, settings: RunSettings) -> RowsOf:
        key, tracks = settings.model_dump(include=_OF_ROWS), self.corpus.tracks
        if self._rows is None or self._rows[0] != key:
            notes, names = [t.notes for t in tracks], [t.name for t in tracks]
            rows = WindowRows(notes, names, settings, settings.tempo)
            whole = rows.of_whole_tracks() if settings.window == "track" else []
            self._rows = key, (lambda w: [whole[n] for n in w["track"]]) if whole else rows.of
        return self._rows[1]

    def _guess(self, settings: RunSettings, tracks: np.ndarray) -> Trained:
        corpus = self.corpus
        labels = corpus.labels[
            corpus.training_windows(settings, tracks, FEWEST_WINDOWS_KEPT)["track"]
        ]
        if not corpus.target.is_exclusive:
            # A guess that differed between folds would rank their pooled tracks worse than chance.
            labels = np.delete(corpus.labels, corpus.split("test"), 0)
        answer = corpus.target.guess(labels)
        return Trained(None, lambda w: np.ones((len(w), 1)) * answer, len(labels), len(labels))


def _one_bucket(batch_size: int, length: float) -> int:
    """On a GPU, padding costs less than launching each group's kernels."""
    return batch_size
