"""What training reports. It is apart from `fit`, as Lightning takes seconds to import."""

from dataclasses import dataclass


class DivergedError(Exception):
    pass


@dataclass(frozen=True)
class Check:
    """One validation."""

    step: int
    train_loss: float
    validation_loss: float
    validation_score: float
    validation_auc: float | None = None
