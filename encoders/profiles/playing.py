"""Statistics of how the notes are played: dynamics, articulation, pedal and texture."""

import numpy as np

from encoders.profiles.features import Features, correlation, mean, nearest, shares, spread
from encoders.profiles.hearing import Hearing
from encoders.profiles.timing import SECONDS
from encoders.profiles.tonal import INTERVALS

REGISTERS = {"low": (0, 52), "middle": (52, 72), "high": (72, 128)}
SIZES = ("1 note", "2 notes", "3 notes", "4 notes", "5 notes", "6 or more")
SPACINGS = (*INTERVALS, "octave", "up to a tenth", "up to a twelfth", "wider")


def dynamics(heard: Hearing) -> Features:
    velocity, block = heard.velocity, heard.blocks(2)
    loudness = np.bincount(block, velocity) / np.bincount(block)
    accent = velocity - loudness[block]
    is_chord = heard.chord_size > 1
    top, bottom = heard.highest[is_chord], heard.lowest[is_chord]
    features = {
        **spread("velocity", velocity),
        **spread("loudness in 2 s", loudness),
        **spread("change of loudness in 2 s", np.diff(loudness)),
        **spread("accent", accent),
        **spread("melody velocity", velocity[heard.melody]),
        **spread("change of melody velocity", np.abs(np.diff(velocity[heard.melody]))),
        **spread("top louder than bottom", velocity[top] - velocity[bottom]),
        "louder when higher": correlation(velocity, heard.pitch),
        "louder when longer": correlation(velocity, np.log2(heard.length)),
        "louder when denser": correlation(loudness, np.bincount(block)),
        "louder when later": correlation(velocity, heard.onset),
        "steadiness of loudness": correlation(loudness[1:], loudness[:-1]),
    }
    for name, own in _registers(heard).items():
        features |= spread(f"velocity of {name} notes", velocity[own])
    return features


def articulation(heard: Hearing) -> Features:
    length = np.log2(heard.length)
    is_chord = heard.chord_size > 1
    last = heard.firsts + heard.chord_size - 1
    features = {
        **spread("note length in log2 s", length),
        **shares("note length", nearest(heard.length, SECONDS), [f"{s:.2f} s" for s in SECONDS]),
        **spread("chord spread in s", (heard.onset[last] - heard.chord_onset)[is_chord]),
        **spread(
            "top ahead in s", (heard.onset[heard.lowest] - heard.onset[heard.highest])[is_chord]
        ),
    }
    for name, notes in (("melody", heard.melody), ("bass", heard.bass)):
        legato = length[notes[:-1]] - np.log2(np.diff(heard.onset[notes]))
        features |= spread(f"{name} legato in log2", legato)
    for name, own in _registers(heard).items():
        features |= spread(f"length of {name} notes in log2 s", length[own])
    return features


def pedal(heard: Hearing) -> Features:
    is_held = heard.ring > heard.length + 1e-6
    rises = np.unique((heard.onset + heard.ring)[is_held].round(2))
    return {
        "notes under the pedal": mean(is_held),
        **spread("ringing in log2 s", np.log2(heard.ring)),
        **spread("longer by the pedal in log2", np.log2(heard.ring / heard.length)),
        **spread("between the pedal's cuts in log2 s", np.log2(np.diff(rises))),
    }


def texture(heard: Hearing) -> Features:
    chord, pitch = heard.held_keys
    spacing = np.diff(pitch)[np.diff(chord) == 0]
    spacing = np.where(spacing <= 12, spacing, 13 + np.searchsorted([16, 19], spacing))
    voices = np.bincount(chord)
    span = heard.pitch[heard.highest] - heard.pitch[heard.lowest]
    ends = np.maximum.accumulate(heard.onset + heard.ring)
    silence = (heard.onset[1:] - ends[:-1]).clip(0)
    return {
        **shares("chords of", heard.chord_size.clip(max=len(SIZES)) - 1, SIZES),
        **shares("keys down", voices.clip(max=len(SIZES)) - 1, SIZES),
        **shares("spacing", spacing, SPACINGS),
        **spread("voices", voices),
        **spread("chord span", span[heard.chord_size > 1]),
        **spread("step between top notes", np.abs(np.diff(heard.pitch[heard.highest]))),
        "silence": float(silence.sum() / (ends[-1] - heard.onset[0])) if len(ends) else np.nan,
    }


def _registers(heard: Hearing) -> dict[str, np.ndarray]:
    return {
        name: (heard.pitch >= low) & (heard.pitch < high) for name, (low, high) in REGISTERS.items()
    }
