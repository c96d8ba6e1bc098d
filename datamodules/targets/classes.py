"""One class for each track."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from datamodules.targets.scores import macro_f1
from datamodules.targets.spellings import in_one_spelling, plain_label
from datamodules.targets.target import Reading, Target

if TYPE_CHECKING:
    from torch import Tensor

MANY_WHOLE_NUMBERS = 5


@dataclass(frozen=True)
class Classes(Target):
    """Its labels are indices into `names`."""

    kind = "class"
    is_exclusive = True
    measure = "f1"
    track_measure = "track_f1"
    guess_name = "majority class"
    answer_key = "label"
    column_prefix = "p_"

    @classmethod
    def read(cls, cells: Sequence[str]) -> Reading:
        name_of, spellings, remarks = in_one_spelling(cells)
        are_whole = all(plain_label(name).lstrip("-").isdecimal() for name in spellings)
        if are_whole and len(spellings) >= MANY_WHOLE_NUMBERS:
            remarks.append("Each number is a class. If they are in order, use --target number.")
        return Reading([name_of[cell] for cell in cells], remarks, spellings)

    @classmethod
    def of(cls, texts: Sequence[str], name: str) -> Self:
        return cls(tuple(sorted(set(texts))))

    @classmethod
    def strata(cls, texts: Sequence[str]) -> list[str]:
        return list(texts)

    def labels(self, texts: Sequence[str]) -> np.ndarray:
        index = {name: number for number, name in enumerate(self.names)}
        return np.array([index[text] for text in texts], int)

    def texts(self, labels: np.ndarray) -> list[str]:
        return [self.names[label] for label in labels.tolist()]

    def knows(self, text: str) -> str | None:
        return next((name for name in self.names if plain_label(name) == plain_label(text)), None)

    def classes_of(self, labels: np.ndarray) -> np.ndarray:
        return labels

    def restricted(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(labels, return_inverse=True)

    def standard(self, labels: np.ndarray) -> np.ndarray:
        return (labels[:, None] == np.arange(len(self.names))).astype(float)

    def expected(self, logits: np.ndarray) -> np.ndarray:
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        return odds / odds.sum(-1, keepdims=True)

    def link(self, expected: np.ndarray, least: float) -> np.ndarray:
        return np.log(expected.clip(least))

    def normaliser(self, logits: np.ndarray) -> np.ndarray:
        return logits.max(-1) - np.log(self.expected(logits).max(-1))

    def loss(self, logits: Tensor, labels: Tensor, class_weights: Tensor) -> Tensor:
        from torch.nn.functional import cross_entropy

        return cross_entropy(logits, labels, class_weights)

    def of_members(self, logits: Tensor) -> Tensor:
        """Their softmax is the members' mean probability."""
        return logits.log_softmax(2).logsumexp(0)

    def score(self, outputs: np.ndarray, labels: np.ndarray) -> float:
        count = len(self.names)
        cells = np.bincount(labels * count + outputs.argmax(1), minlength=count**2)
        return macro_f1(cells.reshape(count, count))

    def chance(self, labels: np.ndarray) -> float:
        return 1 / len(set(labels.tolist()))

    def guess(self, labels: np.ndarray) -> np.ndarray:
        return self.standard(np.bincount(labels).argmax(keepdims=True))[0]

    def verdicts(self, outputs: np.ndarray) -> np.ndarray:
        return outputs.argmax(1)

    def answer(self, outputs: np.ndarray, is_familiar: bool) -> dict[str, Any]:
        return {
            "label": self.names[outputs.argmax()] if is_familiar else None,
            "probabilities": dict(zip(self.names, outputs.tolist(), strict=True)),
        }
