"""A scikit-learn classifier whose samples are files."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from datamodules.corpus import Corpus, Track
from datamodules.splitting.splits import with_clusters
from datamodules.targets.classes import Classes
from encoders.errors import UsageError
from encoders.settings import Instrument
from groovetree.inputs import Source, interpreted, name_of
from lightning_modules.models.model import track_means
from lightning_modules.models.row_model import LEARNERS
from lightning_modules.settings import RunSettings
from tune.definition.study_files import load_settings
from tune.execution.one_fit import fit_once

FILES_AT_ONCE = 200
BLENDED = ({"encoder": "statistics", "model": "kernel"}, {"encoder": "patterns", "model": "linear"})


class Classifier(ClassifierMixin, BaseEstimator):
    """By default, the blend that `compare` starts from. With an `encoder`, one model of it.

    `X` has a path, a `PrettyMIDI` or `Notes` for each sample. `settings` are those of a study.
    Once it is fitted, `model_` is a `SavedModel`.
    """

    def __init__(
        self,
        encoder: str | None = None,
        model: str | None = None,
        instrument: Instrument = "all",
        settings: dict[str, Any] | None = None,
        random_state: int = 0,
    ) -> None:
        self.encoder = encoder
        self.model = model
        self.instrument = instrument
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Iterable[Source], y: Any, groups: Sequence[Any] | None = None) -> Self:
        """`groups` name the related files, such as clips of one song, for the calibration."""
        sources, y = _samples(X), column_or_1d(y)
        check_consistent_length(sources, y, groups)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class; a classifier needs two or more")
        settings = self._run_settings()
        names = [""] * len(y) if groups is None else map(str, groups)
        tracks = [
            Track(
                name_of(source),
                str(label),
                "train",
                interpreted(source, instrument=self.instrument),
                group=group,
            )
            for source, label, group in zip(sources, y, names, strict=True)
        ]
        corpus = Corpus("the estimator's files", tuple(with_clusters(tracks, Classes)))
        self.model_ = fit_once(corpus, settings, self.random_state or 0)
        return self

    def predict_proba(self, X: Iterable[Source]) -> np.ndarray:
        check_is_fitted(self)
        model, rows = self.model_, []
        for some in batched(_samples(X), FILES_AT_ONCE, strict=False):
            tracks = [interpreted(s, instrument=self.instrument) for s in some]
            rows.append(track_means(*model.predict_windows(tracks)))
        return np.concatenate(rows)[:, [model.classes.index(str(c)) for c in self.classes_]]

    def predict(self, X: Iterable[Source]) -> np.ndarray:
        """Always a class, even for a file that is unlike all that it was trained on."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _run_settings(self) -> list[RunSettings]:
        if self.encoder is None and self.model is not None:
            raise UsageError("name the encoder that the model reads, such as encoder='statistics'")
        if self.encoder == "vectors":
            raise UsageError("give your own vectors to one of scikit-learn's own classifiers")
        usual = {pair["encoder"]: pair["model"] for pair in BLENDED}
        kind = self.model or usual.get(self.encoder or "", "conv")
        one = {"model": kind} if kind in LEARNERS else {"network": kind}
        pairs = BLENDED if self.encoder is None else [one | {"encoder": self.encoder}]
        shared = {"instrument": self.instrument} | (self.settings or {})
        return [
            load_settings({"window": "track" if "model" in p else "bars"} | p | shared)
            for p in pairs
        ]


def _samples(X: Any) -> list[Source]:
    if isinstance(X, str) or getattr(X, "shape", (0,))[1:] not in ((), (1,)):
        raise ValueError("X must be a list of files, or a table with one column of them")
    return np.asarray(X).ravel().tolist() if hasattr(X, "shape") else list(X)
