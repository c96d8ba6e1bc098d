"""The endless stream of training batches: drawn by weight, and augmented if the settings say so."""

from collections.abc import Iterator

import numpy as np
import torch

from datamodules.augmentation.changes import augment
from datamodules.augmentation.excerpts import ExcerptSource
from datamodules.augmentation.programmed_loops import generated_loops
from datamodules.batching.batches import Batch, EncodedTracks
from datamodules.batching.resident_windows import ResidentWindows
from datamodules.batching.sampling import draw_batches, loss_weights, window_probabilities
from datamodules.corpus import Corpus
from datamodules.settings import DataSettings
from datamodules.windows import cut_windows


class TrainingBatches:
    def __init__(self, corpus: Corpus, windows: np.ndarray, settings: DataSettings) -> None:
        self.settings = settings
        self._real_count = len(windows)
        self._tracks = [track.notes for track in corpus.tracks]
        self._labels = corpus.labels
        balances = settings.track_balance, settings.class_balance
        probabilities = window_probabilities(
            windows["track"], corpus.class_numbers[windows["track"]], *balances
        )
        if settings.other_weight < 1:
            is_scored = np.array([track.is_scored for track in corpus.tracks])[windows["track"]]
            probabilities *= np.where(is_scored, 1, settings.other_weight)
            probabilities /= probabilities.sum()
        has_styles = corpus.instrument == "drums" and corpus.target.is_exclusive
        if (share := settings.generated_loops) and has_styles:
            loops, labels = generated_loops(corpus.classes, settings.bars)
            added = cut_windows(loops, settings.bars)
            self._labels = np.append(self._labels, labels)
            added["track"] += len(self._tracks)
            self._tracks += loops
            windows = np.concatenate([windows, added])
            probabilities = np.append(
                (1 - share) * probabilities, [share / len(added)] * len(added)
            )
        self._windows = windows
        self._resident: ResidentWindows | None = None
        self._probabilities = probabilities
        classes = corpus.target.classes_of(self._labels[windows["track"]])
        weights = loss_weights(classes, probabilities, len(corpus.classes))
        self.class_weights = np.where(weights > 0, weights**settings.loss_balance, 0)

    def keep_on(self, encoded: EncodedTracks, device: torch.device, most_bytes: float) -> bool:
        """Unless they are too large, or are changed anew for each batch."""
        windows = self._windows
        if not self.settings.augments and ResidentWindows.bytes_of(encoded, windows) <= most_bytes:
            self._resident = ResidentWindows(
                encoded, windows, self._labels[windows["track"]], device
            )
        return self._resident is not None

    def stream(
        self, encoded: EncodedTracks, bucket_size: int, seed: int, rank: int = 0
    ) -> Iterator[Batch]:
        """Each `rank` of a distributed run draws its own."""
        settings, windows = self.settings, self._windows
        random = np.random.default_rng([seed, 1 + rank])
        source = ExcerptSource(self._tracks, windows) if settings.augments else None
        for chosen in draw_batches(self._probabilities, settings.batch_size, random):
            if self._resident:
                yield self._resident.batch(chosen)
                continue
            labels = self._labels[windows["track"][chosen]]
            if source is None:
                yield encoded.batch(windows[chosen], bucket_size, labels)
                continue
            generated = chosen >= self._real_count
            alike = labels if labels.ndim == 1 else np.unique(labels, False, True, axis=0)[1]
            excerpts = augment(source.cut(chosen), alike, generated, settings, random)
            notes, varied = excerpts.to_track()
            track = EncodedTracks.encode(encoded.encoder, [notes], ["a training batch"])
            yield track.batch(varied, bucket_size, labels)
