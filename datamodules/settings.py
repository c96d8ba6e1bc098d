"""Settings that decide which windows a network sees."""

from typing import Literal

from pydantic import Field

from encoders.encoder import EncoderSettings


class DataSettings(EncoderSettings):
    bars: int = Field(4, ge=1, le=32)
    batch_size: int = Field(64, ge=2, le=8192)
    class_balance: float = Field(0.5, ge=0, le=1)
    """0 draws classes as often as they occur, 1 equally often."""
    track_balance: float = Field(0.5, ge=0, le=1)
    """0 draws a track in proportion to its windows, 0.5 to their square root, 1 equally often."""
    data_fraction: float = Field(1.0, gt=0, le=1)
    fraction_of: Literal["windows", "tracks"] = "windows"
