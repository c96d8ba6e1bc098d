"""Any number of tags for each track."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from datamodules.targets.scores import macro_precision
from datamodules.targets.spellings import in_one_spelling, is_missing, plain_label
from datamodules.targets.target import Reading, Target
from encoders.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

SEPARATOR = "|"
NAMED_FROM = 0.5
_SEPARATORS = re.compile(r"[|;]")
_LIST = re.compile(r"\[('.*'|\".*\")?\]")  # as pandas saves a column of lists


@dataclass(frozen=True)
class Tags(Target):
    """Its labels have a 0 or a 1 for each of `names`."""

    kind = "tags"
    measure = track_measure = "map"
    guess_name = "tag frequencies"
    answer_key = "tags"
    column_prefix = "tag_"

    @classmethod
    def suits(cls, cells: Sequence[str]) -> bool:
        return any(_SEPARATORS.search(cell) or _LIST.fullmatch(cell) for cell in cells)

    @classmethod
    def read(cls, cells: Sequence[str]) -> Reading:
        by_commas = not any(map(_SEPARATORS.search, cells))
        written = [_parts(cell, by_commas) for cell in cells]
        name_of, _, remarks = in_one_spelling((tag for own in written for tag in own), "tag")
        labels = [
            None if cell and is_missing(cell) else cls.joined([name_of[tag] for tag in own])
            for cell, own in zip(cells, written, strict=True)
        ]
        return Reading(labels, ["The labels are read as tags.", *remarks])

    @staticmethod
    def joined(tags: Sequence[str]) -> str:
        return SEPARATOR.join(sorted(set(tags)))

    @staticmethod
    def parted(text: str) -> list[str]:
        return text.split(SEPARATOR) if text else []

    @classmethod
    def of(cls, texts: Sequence[str], name: str) -> Self:
        counts = Counter(tag for text in texts for tag in cls.parted(text))
        if not any(count < len(texts) for count in counts.values()):
            raise InputError("no tag is on enough tracks and missing from others; add some")
        return cls(tuple(sorted(counts)))

    @classmethod
    def strata(cls, texts: Sequence[str]) -> list[str]:
        """Each track's rarest tag."""
        counts = Counter(tag for text in texts for tag in cls.parted(text))
        return [min(cls.parted(text), key=counts.__getitem__, default="") for text in texts]

    def labels(self, texts: Sequence[str]) -> np.ndarray:
        index = {name: number for number, name in enumerate(self.names)}
        has = np.zeros((len(texts), len(index)), np.float32)
        for row, text in enumerate(texts):
            has[row, [index[tag] for tag in self.parted(text)]] = 1
        return has

    def texts(self, labels: np.ndarray) -> list[str]:
        return [self.joined([self.names[n] for n in np.flatnonzero(own)]) for own in labels]

    def knows(self, text: str) -> str | None:
        written = set(map(plain_label, self.parted(text)))
        return self.joined([name for name in self.names if plain_label(name) in written])

    def standard(self, labels: np.ndarray) -> np.ndarray:
        return labels.astype(float)

    def expected(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -logits))

    def link(self, expected: np.ndarray, least: float) -> np.ndarray:
        chances = expected.clip(least, 1 - least)
        return np.log(chances / (1 - chances))

    def normaliser(self, logits: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, logits).sum(-1)

    def loss(self, logits: Tensor, labels: Tensor, class_weights: Tensor) -> Tensor:
        from torch.nn.functional import binary_cross_entropy_with_logits

        return binary_cross_entropy_with_logits(logits, labels)

    def score(self, outputs: np.ndarray, labels: np.ndarray) -> float:
        return float(macro_precision(labels, outputs, np.ones((1, len(labels))))[0])

    def chance(self, labels: np.ndarray) -> float:
        return self.score(np.zeros_like(labels), labels)

    def verdicts(self, outputs: np.ndarray) -> np.ndarray:
        return outputs >= NAMED_FROM

    def answer(self, outputs: np.ndarray, is_familiar: bool) -> dict[str, Any]:
        named = [self.names[n] for n in np.argsort(-outputs) if outputs[n] >= NAMED_FROM]
        return {
            "tags": named if is_familiar else None,
            "probabilities": dict(zip(self.names, outputs.tolist(), strict=True)),
        }


def _parts(cell: str, by_commas: bool) -> list[str]:
    if _LIST.fullmatch(cell):
        parts = [part.strip(" '\"") for part in re.split(r"[,|;]", cell[1:-1])]
    else:
        parts = [
            part.strip() for part in (cell.split(",") if by_commas else _SEPARATORS.split(cell))
        ]
    return [part for part in parts if not is_missing(part)]
