"""Settings that decide which windows a model sees."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from encoders.notes import MAX_BARS
from encoders.settings import EncoderSettings, Instrument

Chance = Annotated[float, Field(ge=0, le=1)]

MOST_BARS_OF_NOTES = 64  # where a window of notes ends, however few it has by then


class DataSettings(EncoderSettings):
    without: str = ""
    """A family of features that a profile leaves out."""
    window: Literal["bars", "notes", "track"] = "bars"
    notes: int = Field(96, ge=2, le=4096)
    bars: int = Field(4, ge=1, le=32)
    hop: int = Field(1, ge=1, le=32)
    """Bars from one window's start to the next."""
    every_bar: bool = True
    """Whether scoring and predicting add the windows that it takes to leave no bar out."""
    batch_size: int = Field(64, ge=2, le=8192)
    class_balance: Chance = 0.5
    """0 draws classes as often as they occur, 1 equally often."""
    track_balance: Chance = 0.5
    """0 draws a track in proportion to its windows, 0.5 to their square root, 1 equally often."""
    loss_balance: Chance = 1.0
    """1 has the loss make up for all of the imbalance that is left after sampling, 0 for none."""
    other_weight: float = Field(1.0, gt=0, le=1)
    """How often windows of `other_styles` are drawn, as a share of what the balances give them."""
    data_fraction: float = Field(1.0, gt=0, le=1)
    fraction_of: Literal["windows", "tracks"] = "windows"

    transpose: int = Field(0, ge=0, le=12)
    vary_playing: float = Field(0.0, ge=0, le=4)
    vary_kit: Chance = 0.0
    vary_bars: Chance = 0.0
    double_time: Chance = 0.0
    swap_parts: Chance = 0.0
    programmed: Chance = 0.0
    generated_loops: float = Field(0.0, ge=0, lt=1)

    def for_instrument(self, instrument: Instrument) -> Self:
        """The notes decide the instrument, whatever the default says."""
        return self.model_copy(update={"instrument": instrument})

    @property
    def augments(self) -> bool:
        if self.instrument == "drums":
            own = self.vary_kit or self.swap_parts or self.generated_loops
        else:
            own = self.transpose
        return bool(
            own or self.vary_playing or self.vary_bars or self.double_time or self.programmed
        )

    @model_validator(mode="after")
    def _a_batch_fits_one_track(self) -> Self:
        bars = MOST_BARS_OF_NOTES if self.window == "notes" else self.bars
        if self.augments and self.batch_size * (bars + 1) + 1 > MAX_BARS:
            raise ValueError(f"with augmentation, keep batch_size x (bars + 1) under {MAX_BARS:,}")
        return self
