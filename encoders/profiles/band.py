"""Statistics of who plays: the instruments, and the drums."""

import numpy as np

from encoders.pitches import ROLE_OF_PITCH, ROLES, VOICE_OF_PITCH, VOICES
from encoders.profiles.features import Features, entropy, mean, shares, spread
from encoders.profiles.hearing import Hearing
from encoders.profiles.timing import SIXTEENTHS, TWELFTHS, onset_gaps

# General MIDI has eight programs of each.
KINDS = (
    *("piano", "mallets", "organ", "guitar", "bass", "strings", "ensemble", "brass"),
    *(
        "reed",
        "pipe",
        "synth lead",
        "synth pad",
        "synth effects",
        "ethnic",
        "percussive",
        "effects",
    ),
)
TELLING_PROGRAMS = {
    "electric piano": (4, 5),
    "acoustic guitar": (24, 25),
    "clean electric guitar": (26, 27, 28),
    "distorted guitar": (29, 30),
    "upright bass": (32,),
    "electric bass": (33, 34, 35, 36, 37),
    "synth bass": (38, 39),
    "saxophone": (64, 65, 66, 67),
}
PLACED_VOICES = 3  # the kick, the snare and the cymbals


def instruments(heard: Hearing) -> Features:
    notes = heard.notes
    programs = notes.program[~notes.is_drum]
    return {
        "parts in log2": float(np.log2(len(np.unique(notes.part)))),
        "variety of parts": entropy(notes.part),
        "variety of programs": entropy(programs),
        **shares("notes of", programs // 8, KINDS),
        **{f"notes of, {n}": mean(np.isin(programs, own)) for n, own in TELLING_PROGRAMS.items()},
    }


def drums(heard: Hearing) -> Features:
    notes, hits = heard.notes, heard.notes.is_drum
    pitch, velocity = notes.pitch[hits], notes.velocity[hits]
    features = {
        "share of drums": mean(hits),
        **shares("hits on", ROLE_OF_PITCH[pitch], tuple(ROLES)),
        **spread("drum gap in log2 s", np.log2(onset_gaps(notes.onset_seconds[hits]))),
    }
    in_bar = notes.place_in_bar(len(SIXTEENTHS))[hits]
    in_beat = np.rint(notes.onset_beats[hits] * 12).astype(int)
    for number, (name, *_) in enumerate(VOICES[:PLACED_VOICES]):
        name = "cymbal" if "hi-hat" in name else name
        own = VOICE_OF_PITCH[pitch] == number
        placed = own & heard.has_beats
        features |= spread(f"{name} velocity", velocity[own])
        features |= shares(f"{name} in the bar", in_bar[placed], SIXTEENTHS, velocity[placed])
        features |= shares(f"{name} in the beat", in_beat[placed] % 12, TWELFTHS)
    return features
