"""Settings that decide how notes become steps."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

DEFAULT_TIMING_WEIGHT = 30.0
MAX_TIMING_WEIGHT = 1_000_000

Instrument = Literal["drums", "pitched", "all"]


class Settings(BaseModel):
    """Base of every group of settings: immutable, finite, and with no unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class EncoderSettings(Settings):
    encoder: str = "lrt_tbpe"
    instrument: Instrument = "drums"
    timing_weight: float = Field(DEFAULT_TIMING_WEIGHT, gt=0, le=MAX_TIMING_WEIGHT)
    grammar: str = ""
    """A grammar file's text, so that a saved model carries it. Empty for the built-in one."""
    node_places: bool = False
    node_playing: bool = False
    token_grid: int = Field(12, ge=4, le=96, multiple_of=4)
    miditok: str = ""
    """Arguments of MidiTok's `TokenizerConfig`. They are kept as JSON, which can be hashed."""
    bpe: int = Field(0, ge=0, le=50_000)
    """The size of the vocabulary that a network's tokens are merged into."""
    steps_per_second: int = Field(100, ge=1, le=1000)
    velocity_bins: int = Field(0, ge=0, le=127)
    max_events: int = Field(200, ge=2)

    @field_validator("miditok", mode="before")
    @classmethod
    def _as_json(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        if isinstance(spans := given.get("beat_res"), dict):  # its keys may be tuples
            given = given | {"beat_res": {str(span): count for span, count in spans.items()}}
        return json.dumps(given, sort_keys=True, default=str) if given else ""

    def of_encoder(self) -> EncoderSettings:
        """Without what a subclass adds, so that runs which encode alike compare equal."""
        return EncoderSettings(**self.model_dump(include=set(EncoderSettings.model_fields)))
