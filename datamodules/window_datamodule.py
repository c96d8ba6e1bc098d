"""The one DataModule: any corpus, through any encoder, in windows of bars."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from lightning import LightningDataModule

from datamodules.batching.batches import Batch, EncodedTracks
from datamodules.batching.sampling import keep_fraction
from datamodules.batching.training_batches import TrainingBatches
from datamodules.corpus import Corpus, Fold
from datamodules.settings import DataSettings
from encoders.registry import make_encoder
from encoders.settings import EncoderSettings

EVALUATION_BATCH_SIZE = 128


def encode_corpus(corpus: Corpus, settings: EncoderSettings) -> EncodedTracks:
    notes, names = [t.notes for t in corpus.tracks], [t.name for t in corpus.tracks]
    return EncodedTracks.encode(make_encoder(settings), notes, names)


class WindowDataModule(LightningDataModule):
    """Training batches never run out, so give the Trainer `max_steps`.

    Pass `encoded` to share one encoding of the corpus between runs. `bucket_size` says how many
    windows are padded together, which changes speed and not results. With a `fold`, that fold is
    the validation set, the other folds are the training set, and there is no test set.
    """

    def __init__(
        self,
        corpus: Corpus,
        settings: DataSettings,
        seed: int = 0,
        encoded: EncodedTracks | None = None,
        bucket_size: Callable[[int, float], int] = lambda batch_size, length: 16,
        fold: Fold | None = None,
    ) -> None:
        super().__init__()
        settings = settings.for_instrument(corpus.instrument)
        self.corpus = corpus
        self.settings = settings
        self.seed = seed
        self.encoded = encoded or encode_corpus(corpus, settings)
        self.spec = self.encoded.encoder.spec
        bars, hop, splits = settings.bars, settings.hop, corpus.splits(fold)
        self.windows = {"train": self._fraction(corpus.windows(bars, splits.pop("train"), hop))}
        self.windows |= {s: corpus.scored_windows(settings, tracks) for s, tracks in splits.items()}
        length = self.encoded.lengths(self.windows["train"]).mean()
        self.bucket_size = bucket_size(settings.batch_size, length)
        self._training = TrainingBatches(corpus, self.windows["train"], settings)
        self.class_weights = self._training.class_weights
        self.batches_per_epoch = ceil(len(self.windows["train"]) / settings.batch_size)

    def train_dataloader(self) -> Iterator[Batch]:
        return self._training.stream(self.encoded, self.bucket_size, self.seed)

    def val_dataloader(self) -> "SplitBatches":
        return SplitBatches(self, "validation")

    def test_dataloader(self) -> "SplitBatches":
        return SplitBatches(self, "test")

    def _fraction(self, windows: np.ndarray) -> np.ndarray:
        by_track = self.settings.fraction_of == "tracks"
        units = windows["track"] if by_track else np.arange(len(windows))
        labels = self.corpus.labels[windows["track"]]
        random = np.random.default_rng([self.seed, 0])
        return windows[keep_fraction(units, labels, self.settings.data_fraction, random)]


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
