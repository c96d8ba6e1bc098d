"""The one DataModule: any corpus, through any encoder, in windows of bars."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from lightning import LightningDataModule

from datamodules.batches import Batch, EncodedTracks
from datamodules.corpus import Corpus, Fold
from datamodules.sampling import draw_batches, keep_fraction, loss_weights, window_probabilities
from datamodules.settings import DataSettings
from encoders.encoder import EncoderSettings
from encoders.registry import make_encoder

EVALUATION_BATCH_SIZE = 128


def encode_corpus(corpus: Corpus, settings: EncoderSettings) -> EncodedTracks:
    notes, names = [t.notes for t in corpus.tracks], [t.name for t in corpus.tracks]
    return EncodedTracks(make_encoder(settings), notes, names)


class WindowDataModule(LightningDataModule):
    """Training batches never run out, so give the Trainer `max_steps`.

    Pass `encoded` to share one encoding of the corpus between runs. `group_size` says how many
    windows are padded together, which changes speed and not results. With a `fold`, that fold is
    the validation set, the other folds are the training set, and there is no test set.
    """

    def __init__(
        self,
        corpus: Corpus,
        settings: DataSettings,
        seed: int = 0,
        encoded: EncodedTracks | None = None,
        group_size: Callable[[int, float], int] = lambda batch_size, length: 16,
        fold: Fold | None = None,
    ) -> None:
        super().__init__()
        self.corpus, self.settings, self.seed = corpus, settings, seed
        self.encoded = encoded or encode_corpus(corpus, settings)
        self.spec = self.encoded.encoder.spec
        splits = corpus.splits(fold).items()
        self.windows = {split: corpus.windows(settings.bars, tracks) for split, tracks in splits}
        self.windows["train"] = self._fraction(self.windows["train"])
        length = self.encoded.lengths(self.windows["train"]).mean()
        self.group_size = group_size(settings.batch_size, length)

        tracks = self.windows["train"]["track"]
        labels = corpus.labels[tracks]
        self._probabilities = window_probabilities(
            tracks, labels, settings.track_balance, settings.class_balance
        )
        self.class_weights = loss_weights(labels, self._probabilities, len(corpus.classes))
        self.steps_per_epoch = ceil(len(tracks) / settings.batch_size)

    def train_dataloader(self) -> Iterator[Batch]:
        random = np.random.default_rng([self.seed, 1])
        for chosen in draw_batches(self._probabilities, self.settings.batch_size, random):
            windows = self.windows["train"][chosen]
            yield self.encoded.batch(windows, self.group_size, self.corpus.labels)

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
        self.data, self.windows = data, data.windows[split]

    def __len__(self) -> int:
        return ceil(len(self.windows) / EVALUATION_BATCH_SIZE)

    def __iter__(self) -> Iterator[Batch]:
        data = self.data
        return data.encoded.batches(
            self.windows, EVALUATION_BATCH_SIZE, data.group_size, data.corpus.labels
        )
