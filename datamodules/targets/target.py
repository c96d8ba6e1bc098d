"""What every target has in common.

A track's label is text, and `labels` turns such texts into an array. A model gives a logit for each
of the target's `names`, and `outputs` turns those into probabilities or a value. Each target is a
generalised linear model with its canonical link, so the slope of any loss is `expected - standard`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from datamodules.targets.spellings import Spellings

if TYPE_CHECKING:  # `inspect` has no use for torch, which is slow to import
    from torch import Tensor

TargetKind = Literal["class", "number", "tags"]
LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Reading:
    labels: list[str | None]
    """Of each cell, in one spelling. None where it has no label."""
    remarks: list[str] = field(default_factory=list)
    spellings: Spellings = field(default_factory=dict)


@dataclass(frozen=True)
class Target(ABC):
    names: tuple[str, ...]
    """The classes, the tags, or what the number is called."""
    scale: tuple[float, float] = (0.0, 1.0)
    """The mean and the deviation of a number. Models learn it without them."""

    kind: ClassVar[TargetKind]
    is_exclusive: ClassVar[bool] = False
    """Whether each track has exactly one of the names."""
    has_probabilities: ClassVar[bool] = True
    measure: ClassVar[str]
    """The name of what `score` gives."""
    track_measure: ClassVar[str]
    """Of the same by track."""
    guess_name: ClassVar[str]
    answer_key: ClassVar[str]
    column_prefix: ClassVar[str]
    """Of its outputs in a run's stored predictions."""

    @classmethod
    @abstractmethod
    def read(cls, cells: Sequence[str]) -> Reading:
        """Labels as people write them."""

    @classmethod
    @abstractmethod
    def of(cls, texts: Sequence[str], name: str) -> Self:
        """From the labels that may be learnt from, and their column's name."""

    @classmethod
    @abstractmethod
    def strata(cls, texts: Sequence[str]) -> list[str]:
        """For each track, the name of the like tracks that a split shares out evenly."""

    @abstractmethod
    def labels(self, texts: Sequence[str]) -> np.ndarray: ...

    @abstractmethod
    def texts(self, labels: np.ndarray) -> list[str]: ...

    @abstractmethod
    def standard(self, labels: np.ndarray) -> np.ndarray:
        """(rows, names): what a perfect model would expect."""

    @abstractmethod
    def expected(self, logits: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def link(self, expected: np.ndarray, least: float) -> np.ndarray:
        """Back to logits."""

    @abstractmethod
    def normaliser(self, logits: np.ndarray) -> np.ndarray:
        """For each row. Its gradient is `expected`."""

    @abstractmethod
    def loss(self, logits: Tensor, labels: Tensor, class_weights: Tensor) -> Tensor:
        """A network's."""

    @abstractmethod
    def score(self, outputs: np.ndarray, labels: np.ndarray) -> float:
        """Higher is better, and 1 is perfect."""

    @abstractmethod
    def chance(self, labels: np.ndarray) -> float:
        """The most that guessing can expect to score."""

    @abstractmethod
    def verdicts(self, outputs: np.ndarray) -> np.ndarray:
        """The labels that these outputs stand for."""

    @abstractmethod
    def answer(self, outputs: np.ndarray, is_familiar: bool) -> dict[str, Any]:
        """One file's, as JSON has it."""

    def knows(self, text: str) -> str | None:
        """Another corpus's label in this one's spelling. None if it can't be scored."""
        return text

    def members(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The tracks of each class, tag or range of values."""
        has = self.standard(self.labels(texts))
        return {name: np.flatnonzero(own) for name, own in zip(self.names, has.T, strict=True)}

    def classes_of(self, labels: np.ndarray) -> np.ndarray:
        """What sampling balances, and intervals draw within. Without classes, all are of one."""
        return np.zeros(len(labels), int)

    def restricted(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The names that can be learnt from these labels, and the labels among just those."""
        return np.arange(len(self.names)), labels

    def curvature(self, expected: np.ndarray) -> np.ndarray:
        return expected * (1 - expected)

    def of_members(self, logits: Tensor) -> Tensor:
        """An ensemble's logits, from (members, windows, names)."""
        return logits.mean(0)

    def guess(self, labels: np.ndarray) -> np.ndarray:
        """The outputs of a model that does not listen."""
        return self.truth(labels).mean(0)

    def truth(self, labels: np.ndarray) -> np.ndarray:
        """A perfect model's outputs."""
        return self.standard(labels) * self.scale[1] + self.scale[0]

    def outputs(self, logits: np.ndarray) -> np.ndarray:
        return self.expected(logits.astype(float)) * self.scale[1] + self.scale[0]

    def logits(self, outputs: np.ndarray, least: float = LEAST_PROBABILITY) -> np.ndarray:
        """No probability counts as less than `least`."""
        return self.link((outputs.astype(float) - self.scale[0]) / self.scale[1], least)

    def losses(self, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """For each row, the log loss, but for a constant."""
        return self.normaliser(logits) - (logits * self.standard(labels)).sum(-1)

    def doubts(self, outputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """How far each label is from the outputs, where it is furthest."""
        return np.abs(self.truth(labels) - outputs).max(1)
