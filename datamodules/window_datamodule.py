"""The one DataModule: any corpus, through any encoder, in windows."""

from collections.abc import Callable, Iterator
from math import ceil, inf

import numpy as np
import torch
from lightning import LightningDataModule

from datamodules.batching.batches import Batch, EncodedTracks
from datamodules.batching.encoded_corpus import encode_corpus
from datamodules.batching.sampling import fraction_of
from datamodules.batching.training_batches import TrainingBatches
from datamodules.corpus import Corpus
from datamodules.settings import DataSettings

EVALUATION_BATCH_SIZE = 128


class WindowDataModule(LightningDataModule):
    """Training batches never run out, so give the Trainer `max_steps`.

    Pass `encoded` to share one encoding of the corpus between runs. `bucket_size` says how many
    windows are padded together, which changes speed and not results. `splits` names the tracks of
    each split, in place of the corpus's own. Past `most_windows`, training windows are thinned.
    """

    def __init__(
        self,
        corpus: Corpus,
        settings: DataSettings,
        seed: int = 0,
        encoded: EncodedTracks | None = None,
        bucket_size: Callable[[int, float], int] = lambda batch_size, length: 16,
        splits: dict[str, np.ndarray] | None = None,
        most_windows: float = inf,
    ) -> None:
        super().__init__()
        settings = settings.for_instrument(corpus.instrument)
        self.corpus = corpus
        self.target = corpus.target
        self.settings = settings
        self.seed = seed
        splits = dict(splits or corpus.splits())
        training = corpus.training_windows(settings, splits.pop("train"), most_windows)
        self.windows = {"train": fraction_of(training, corpus.class_numbers, settings, seed)}
        self.windows |= {s: corpus.scored_windows(settings, tracks) for s, tracks in splits.items()}
        trained = np.unique(self.windows["train"]["track"])
        for track in () if encoded else corpus.tracks:  # a user may have changed notes in place
            vars(track.notes).pop("content_digest", None)
        self.encoded = encoded or encode_corpus(corpus, settings, trained)
        self.spec = self.encoded.encoder.spec
        length = self.encoded.lengths(self.windows["train"]).mean()
        self.bucket_size = bucket_size(settings.batch_size, length)
        self._training = TrainingBatches(corpus, self.windows["train"], settings)
        self.class_weights = self._training.class_weights
        self.batches_per_epoch = ceil(len(self.windows["train"]) / settings.batch_size)

    def keep_on(self, device: torch.device, most_bytes: float) -> bool:
        """Move the training windows to a GPU once, if they can stay there. Returns whether."""
        return self._training.keep_on(self.encoded, device, most_bytes)

    def train_dataloader(self) -> Iterator[Batch]:
        rank = self.trainer.global_rank if self.trainer else 0
        return self._training.stream(self.encoded, self.bucket_size, self.seed, rank)

    def val_dataloader(self) -> SplitBatches:
        return SplitBatches(self, "validation")

    def test_dataloader(self) -> SplitBatches:
        return SplitBatches(self, "test")


class SplitBatches:
    """Each window of a split once, gathered anew on every pass."""

    def __init__(self, data: WindowDataModule, split: str) -> None:
        self.data = data
        self.windows = data.windows[split]

    def __len__(self) -> int:
        return ceil(len(self.windows) / EVALUATION_BATCH_SIZE)

    def __iter__(self) -> Iterator[Batch]:
        data, labels = self.data, self.data.corpus.labels[self.windows["track"]]
        return data.encoded.batches(self.windows, EVALUATION_BATCH_SIZE, data.bucket_size, labels)
