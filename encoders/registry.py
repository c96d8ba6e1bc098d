"""Every representation that has steps, by name."""

import numpy as np

from encoders.encoder import Encoder
from encoders.representations.beat_grid import BeatGrid
from encoders.representations.lrt import Lrt, LrtWithPaths
from encoders.representations.note_context import NoteContext
from encoders.representations.note_fields import NoteFields
from encoders.representations.note_tuple import NoteTuple
from encoders.representations.performance import Performance
from encoders.representations.piano_roll import Roll30, Roll50
from encoders.representations.tokens import MidiLike, Remi, Structured, Tsd
from encoders.settings import EncoderSettings

ENCODERS: dict[str, type[Encoder]] = {
    "lrt": Lrt,
    "lrt_tbpe": LrtWithPaths,
    "roll30": Roll30,
    "roll50": Roll50,
    "note_tuple": NoteTuple,
    "midi_like": MidiLike,
    "remi": Remi,
    "structured": Structured,
    "tsd": Tsd,
    "performance": Performance,
    "beat_grid": BeatGrid,
    "note_context": NoteContext,
    "note_fields": NoteFields,
}


def make_encoder(settings: EncoderSettings, learnt: dict[str, np.ndarray] | None = None) -> Encoder:
    encoder = ENCODERS[settings.encoder](settings)
    if learnt:
        encoder.use(learnt)
    return encoder
