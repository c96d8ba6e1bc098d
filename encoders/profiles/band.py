"""Statistics of who plays: the instruments, and the drums."""

import numpy as np

from encoders.notes import MAX_VELOCITY
from encoders.pitches import ROLE, ROLE_OF_PITCH, ROLES
from encoders.profiles.features import Features, entropy, mean, named, shares, spread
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
SECTIONS = {
    "kick": ("kick",),
    "snare": ("snare", "side stick"),
    "hi-hat": ("closed hi-hat", "open hi-hat"),
    "hi-hat pedal": ("hi-hat pedal",),
    "ride": ("ride", "bell"),
    "other drums": ("crash", "high tom", "low tom", "hand drum", "shaker"),
}
_SECTION_PITCHES = {
    name: np.isin(ROLE_OF_PITCH, [ROLE[role] for role in roles]) for name, roles in SECTIONS.items()
}


def instruments(heard: Hearing) -> Features:
    notes = heard.notes
    programs = notes.program[~notes.is_drum]
    share = (np.bincount(programs, minlength=128) / (len(programs) or np.nan)).tolist()
    return {
        "parts in log2": float(np.log2(len(np.unique(notes.part)))),
        "variety of parts": entropy(notes.part),
        "variety of programs": entropy(programs),
        **shares("notes of", programs // 8, KINDS),
        **{f"notes of, {n}": sum(share[p] for p in own) for n, own in TELLING_PROGRAMS.items()},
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
    bars = len(np.unique(notes.bar[hits]))
    for name, has_pitch in _SECTION_PITCHES.items():
        own = has_pitch[pitch]
        features |= spread(f"{name} velocity", velocity[own])
        for unit, place, labels in (("bar", in_bar, SIXTEENTHS), ("beat", in_beat % 12, TWELFTHS)):
            loudness = np.bincount(place[own], velocity[own] / MAX_VELOCITY, len(labels))
            per_bar = loudness / (bars if bars and heard.has_beats else np.nan)
            features |= named(f"{name} in the {unit}", labels, per_bar)
    return features
