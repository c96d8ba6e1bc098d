"""A vector for each file: of its patterns, or as a saved model has it before its last layer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from encoders.errors import InputError, UsageError, naming
from encoders.interpretation import AUTOMATIC
from encoders.notes import Notes
from encoders.profiles.fingerprint import fingerprint
from encoders.settings import Instrument
from groovetree.inputs import Source, name_of, read_source, unfold

if TYPE_CHECKING:  # without a model there is no need for torch
    from lightning_modules.saved_model import SavedModel


@dataclass(frozen=True)
class Embedder:
    model: SavedModel | None = None
    chosen_instrument: Instrument | None = None

    def __post_init__(self) -> None:
        if self.model and self.chosen_instrument not in (None, self.model.settings.instrument):
            raise UsageError("a model reads the instrument that it was trained on; leave yours out")
        if self.model and self.model.description.vector_width:
            raise UsageError("this model reads your own vectors; use those, or another model")

    @property
    def instrument(self) -> Instrument:
        return self.model.settings.instrument if self.model else self.chosen_instrument or "all"

    def of_notes(self, notes: Notes) -> np.ndarray:
        """From notes as they were read."""
        if self.model is None:
            return fingerprint(AUTOMATIC.of(notes)).astype(np.float32)
        return self.model.embed(self.model.interpret(notes)).astype(np.float32)

    def of_source(self, source: Source, track: str | int | None = None) -> np.ndarray:
        is_open = isinstance(source, Notes) and not (self.model or self.chosen_instrument)
        notes = read_source(source, None if is_open else self.instrument, track)
        with naming(name_of(source)):
            return self.of_notes(notes)

    def of_each(
        self, sources: Iterable[Source], track: str | int | None
    ) -> Iterator[tuple[str, np.ndarray] | InputError]:
        """In order, with folders unfolded."""
        for source in unfold(sources):
            try:
                yield name_of(source), self.of_source(source, track)
            except UsageError:
                raise
            except InputError as error:
                yield error
