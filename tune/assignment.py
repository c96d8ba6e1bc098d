"""What a command tells its workers."""

from dataclasses import dataclass

from datamodules.corpus import Corpus
from tune.config import Study
from tune.stores import Places


@dataclass(frozen=True)
class Assignment:
    study: Study
    corpus: Corpus
    places: Places
    parent_id: str
    command_id: str
