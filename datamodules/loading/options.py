"""What a user or a study says about how a corpus is to be read."""

from dataclasses import dataclass, field
from typing import Literal

from datamodules.loading.listing import Columns
from encoders.interpretation import AUTOMATIC, Interpretation
from encoders.settings import Instrument

Task = Literal["drums", "melodies"]


@dataclass(frozen=True)
class ReadingOptions:
    columns: Columns = field(default_factory=Columns)
    instrument: Instrument | None = None
    """Without one, the files decide it."""
    of_bands: Instrument = "pitched"
    """What they decide if they have drums and more."""
    interpretation: Interpretation = AUTOMATIC
    task: Task = "drums"
    """Which demo there is, and whether Groove is the data by default."""
    other_styles: bool = False
