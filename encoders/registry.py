"""Every representation, by name."""

from encoders.encoder import Encoder, EncoderSettings
from encoders.lrt import Lrt, LrtWithPaths
from encoders.note_tuple import NoteTuple
from encoders.piano_roll import Roll30, Roll50
from encoders.tokens import MidiLike, Remi, Structured, Tsd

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
}


def make_encoder(settings: EncoderSettings) -> Encoder:
    return ENCODERS[settings.encoder](settings)
