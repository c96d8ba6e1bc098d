"""Every representation, by name."""

from encoders.encoder import Encoder, EncoderSettings
from encoders.lrt import Lrt, LrtWithPaths

ENCODERS: dict[str, type[Encoder]] = {
    "lrt": Lrt,
    "lrt_tbpe": LrtWithPaths,
}


def make_encoder(settings: EncoderSettings) -> Encoder:
    return ENCODERS[settings.encoder](settings)
