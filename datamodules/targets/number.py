"""A number for each track, such as a valence or a grade."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from datamodules.targets.scores import spearman
from datamodules.targets.spellings import is_missing
from datamodules.targets.target import Reading, Target
from encoders.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

RANGES = 5
LARGEST = 1e15
MOSTLY = 0.8  # of the cells, for the rest to be slips and not classes
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII)
_AS_IN_ACCOUNTS = re.compile(r"^\((.+)\)$|^(.+)-$")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Number(Target):
    """Its labels are the numbers themselves."""

    kind = "number"
    has_probabilities = False
    measure = track_measure = "spearman"
    guess_name = "mean value"
    answer_key = "value"
    column_prefix = "value_"

    @classmethod
    def suits(cls, cells: Sequence[str]) -> bool:
        """Whole numbers may well be classes."""
        values = [_value(cell) for cell in cells if not _is_blank(cell)]
        numbers = [value for value in values if value is not None]
        return len(numbers) >= MOSTLY * len(values) and any(value % 1 for value in numbers)

    @classmethod
    def read(cls, cells: Sequence[str]) -> Reading:
        written = [cell for cell in cells if not _is_blank(cell)]
        values = {}
        for cell in written:
            if (value := _value(cell)) is None or abs(value) > LARGEST:
                raise InputError(
                    f"the label '{cell}' is no number that can be learnt; correct it, "
                    "or use --target class"
                )
            values[cell] = _text(value)
        commas = [cell for cell in written if "," in cell]
        if commas and all(map(_MAY_BE_THOUSANDS.fullmatch, commas)):
            raise InputError(
                f"the comma in '{commas[0]}' may mark decimals or thousands; write the labels with "
                "a decimal point, and with no mark for thousands"
            )
        return Reading([values.get(cell) for cell in cells], ["The labels are read as numbers."])

    @classmethod
    def of(cls, texts: Sequence[str], name: str) -> Self:
        values = np.array(texts, float)
        if values.min() == values.max():
            raise InputError(f"every track to learn from is {texts[0]}; a number must vary")
        return cls((name,), (float(values.mean()), float(values.std())))

    @classmethod
    def strata(cls, texts: Sequence[str]) -> list[str]:
        """Ranges of values, with about as many tracks in each."""
        values = np.array(texts, float)
        ordered = np.sort(values)
        middle = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
        part = (RANGES * middle / max(len(values), 1)).astype(int).tolist()
        names = {}
        for number in set(part):
            own = values[np.equal(part, number)]
            names[number] = " to ".join(map(_text, np.unique([own.min(), own.max()]).tolist()))
        return [names[number] for number in part]

    def members(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        strata = np.array(self.strata(texts))
        in_order = dict.fromkeys(strata[np.argsort(self.labels(texts))].tolist())
        return {name: np.flatnonzero(strata == name) for name in in_order}

    def labels(self, texts: Sequence[str]) -> np.ndarray:
        return np.array(texts, float)

    def texts(self, labels: np.ndarray) -> list[str]:
        return list(map(_text, labels.tolist()))

    def standard(self, labels: np.ndarray) -> np.ndarray:
        return (labels[:, None] - self.scale[0]) / self.scale[1]

    def expected(self, logits: np.ndarray) -> np.ndarray:
        return logits

    def link(self, expected: np.ndarray, least: float) -> np.ndarray:
        return expected

    def normaliser(self, logits: np.ndarray) -> np.ndarray:
        return (logits**2).sum(-1) / 2

    def curvature(self, expected: np.ndarray) -> np.ndarray:
        return np.ones_like(expected)

    def loss(self, logits: Tensor, labels: Tensor, class_weights: Tensor) -> Tensor:
        from torch.nn.functional import huber_loss

        return huber_loss(logits[:, 0], ((labels - self.scale[0]) / self.scale[1]).float())

    def score(self, outputs: np.ndarray, labels: np.ndarray) -> float:
        return float(spearman(labels, outputs[:, 0], np.ones((1, len(labels))))[0])

    def chance(self, labels: np.ndarray) -> float:
        return 0.0

    def verdicts(self, outputs: np.ndarray) -> np.ndarray:
        """To a hundredth of the usual spread, or finer."""
        return outputs[:, 0].round(2 - int(np.floor(np.log10(self.scale[1]))))

    def answer(self, outputs: np.ndarray, is_familiar: bool) -> dict[str, Any]:
        return {"value": float(outputs[0])}


def _is_blank(cell: str) -> bool:
    return is_missing(cell) or cell.lower() in ("na", "none")


def _value(cell: str) -> float | None:
    plain = unicodedata.normalize("NFKC", cell).lower().replace("\N{MINUS SIGN}", "-")
    plain = _AS_IN_ACCOUNTS.sub(r"-\1\2", plain.replace("%", "").strip())
    return float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


def _text(value: float) -> str:
    return f"{value + 0.0:.15g}"
