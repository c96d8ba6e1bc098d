"""Changes to a batch's notes that should leave each window's label as it is."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from datamodules.augmentation.excerpts import NOTE_COLUMNS, Excerpts
from datamodules.settings import DataSettings
from encoders.notes import ANTICIPATION_BEATS, DEFAULT_BPM, MAX_VELOCITY
from encoders.pitches import ROLE, ROLE_OF_PITCH, ROLES, VOICE_OF_PITCH, VOICES

_PITCH_OF_ROLE = np.array([pitches[0] for pitches in ROLES.values()])
_STAND_INS = {
    "closed hi-hat": ("ride", "open hi-hat", "bell"),
    "ride": ("closed hi-hat", "open hi-hat", "bell"),
    "open hi-hat": ("closed hi-hat", "ride"),
    "bell": ("ride",),
    "crash": ("ride",),
    "hi-hat pedal": ("closed hi-hat",),
    "high tom": ("low tom",),
    "low tom": ("high tom",),
}

DOUBLED_BELOW_BPM, HALVED_FROM_BPM = 125, 140
GHOST_VELOCITY = 40
PROGRAMMED_LOOPS = 0.6  # the rest of the generated loops keep the looseness that they were given


def augment(
    excerpts: Excerpts,
    labels: np.ndarray,
    generated: np.ndarray,
    settings: DataSettings,
    random: Generator,
) -> Excerpts:
    """`generated` marks the windows that are generated loops."""
    drums = excerpts.instrument == "drums"
    if settings.swap_parts and drums:
        excerpts = swap_parts(excerpts, labels, settings.swap_parts, random)
    if settings.vary_kit and drums:
        excerpts = vary_kit(excerpts, settings.vary_kit, random)
    if settings.vary_playing:
        excerpts = vary_playing(excerpts, settings.vary_playing, random)
    if settings.programmed or generated.any():
        chances = np.where(generated, PROGRAMMED_LOOPS, settings.programmed)
        excerpts = program(excerpts, random.random(len(excerpts)) < chances, random)
    if settings.double_time:
        excerpts = renotate(excerpts, settings.double_time, random)
    if settings.vary_bars:
        excerpts = vary_bars(excerpts, settings.vary_bars, random)
    if settings.transpose and not drums:
        shift = random.integers(-settings.transpose, settings.transpose + 1, len(excerpts))
        pitch = excerpts.pitch + shift[excerpts.window] * ~excerpts.is_drum
        excerpts = replace(excerpts, pitch=pitch + 12 * (pitch < 0) - 12 * (pitch > 127))
    return excerpts


def swap_parts(
    excerpts: Excerpts, labels: np.ndarray, chance: float, random: Generator
) -> Excerpts:
    """Take some voices from another window of the batch that has the same class and bars."""
    count, window = len(excerpts), excerpts.window
    order = np.lexsort((random.random(count), labels))
    taker = np.empty(count, int)
    taker[order] = np.roll(order, 1)
    alike = (labels == labels[taker]) & (excerpts.bars == excerpts.bars[taker]).all((1, 2))
    gives = (random.random((count, len(VOICES))) < 0.35) & (
        alike & (random.random(count) < chance)
    )[:, None]
    takes = np.empty_like(gives)
    takes[taker] = gives
    voice = VOICE_OF_PITCH[excerpts.pitch]
    own, given = excerpts.keep(~takes[window, voice]), excerpts.take(gives[window, voice])
    given = replace(given, window=taker[given.window])
    joined: dict[str, Any] = {
        name: np.append(getattr(own, name), getattr(given, name)) for name in NOTE_COLUMNS
    }
    return replace(excerpts, **joined)


def vary_kit(excerpts: Excerpts, chance: float, random: Generator) -> Excerpts:
    """Silence a drum, or move its part to a similar one."""
    count, role = len(excerpts), ROLE_OF_PITCH[excerpts.pitch]
    played_on = np.tile(np.arange(len(ROLES)), (count, 1))
    for name, others in _STAND_INS.items():
        moved = random.random(count) < chance
        choices = np.array([ROLE[other] for other in others])
        played_on[moved, ROLE[name]] = choices[random.integers(len(choices), size=moved.sum())]
    new_role = played_on[excerpts.window, role]
    pitch = np.where(new_role == role, excerpts.pitch, _PITCH_OF_ROLE[new_role])
    sounds = random.random((count, len(ROLES))) >= chance
    kept = sounds[excerpts.window, role] & (random.random(len(role)) >= chance / 5)
    return replace(excerpts, pitch=pitch).keep(kept)


def vary_playing(excerpts: Excerpts, strength: float, random: Generator) -> Excerpts:
    """Change the dynamics, the balance between drums, the timing and the tempo a little."""
    count, window = len(excerpts), excerpts.window

    def noise(deviation: float, *shape: int) -> np.ndarray:
        return random.normal(0, strength * deviation, shape)

    level = (excerpts.velocity / MAX_VELOCITY) ** np.exp(noise(0.25, count))[window]
    gain = noise(0.05, len(window))
    if excerpts.instrument == "drums":
        gain += noise(0.2, count, len(ROLES))[window, ROLE_OF_PITCH[excerpts.pitch]]
    return replace(
        excerpts,
        velocity=MAX_VELOCITY * np.minimum(level * np.exp(gain), 1),
        onset_beats=excerpts.onset_beats + noise(0.015, count)[window] + noise(0.008, len(window)),
        bpm=excerpts.bpm * np.exp(noise(0.08, count)),
    )


def program(excerpts: Excerpts, chosen: np.ndarray, random: Generator) -> Excerpts:
    """Make windows sound programmed: on a grid, mostly at one velocity, often at MIDI's tempo."""
    count, window, onset = len(excerpts), excerpts.window, excerpts.onset_beats
    triplets, sixteenths = (
        np.bincount(window, np.abs(onset - np.rint(onset * grid) / grid), count) for grid in (3, 4)
    )
    grid = np.where(triplets < sixteenths, 3, 4)[window]
    flat = (chosen & (random.random(count) < 0.75))[window]
    ghost = (excerpts.velocity < GHOST_VELOCITY) & (ROLE_OF_PITCH[excerpts.pitch] == ROLE["snare"])
    return replace(
        excerpts,
        onset_beats=np.where(chosen[window], np.rint(onset * grid) / grid, onset),
        velocity=np.where(flat, random.uniform(70, MAX_VELOCITY, count)[window], excerpts.velocity),
        bpm=np.where(chosen & (random.random(count) < 0.5), DEFAULT_BPM, excerpts.bpm),
    ).keep(~(flat & ghost & excerpts.is_drum))


def renotate(excerpts: Excerpts, chance: float, random: Generator) -> Excerpts:
    """Write the same sound at twice a slow tempo or half a fast one, as another player might."""
    count, window, bpm = len(excerpts), excerpts.window, excerpts.bpm
    early, beats = excerpts.onset_beats + ANTICIPATION_BEATS, excerpts.beats
    chosen = random.random(count) < chance
    chosen &= np.bincount(window, 2 * early < beats[window], count) > 0
    factor = np.select([~chosen, bpm < DOUBLED_BELOW_BPM, bpm >= HALVED_FROM_BPM], [1, 2, 0.5], 1)
    bars = excerpts.bars.copy()
    bars[:, :, 2] *= bars[:, :, 2].cumsum(1) - bars[:, :, 2] < (beats * factor)[:, None]
    onset = excerpts.onset_beats * factor[window]
    return replace(
        excerpts,
        onset_beats=onset,
        duration_beats=excerpts.duration_beats * factor[window],
        sustained_beats=excerpts.sustained_beats * factor[window],
        bpm=bpm * factor,
        bars=bars,
    ).keep((factor[window] < 2) | (onset + ANTICIPATION_BEATS < beats[window]))


def vary_bars(excerpts: Excerpts, chance: float, random: Generator) -> Excerpts:
    """Start a window half a bar late, where that is on a beat; or keep only its first bars."""
    count, window, bars = len(excerpts), excerpts.window, excerpts.bars
    halves = (bars[:, 0, 0] % 2 == 0) & (random.random(count) < chance)
    early = excerpts.onset_beats + ANTICIPATION_BEATS
    turned = (early + bars[window, 0, 2] / 2) % excerpts.beats[window] - ANTICIPATION_BEATS
    onset = np.where(halves[window], turned, excerpts.onset_beats)

    cropped = bars.copy()
    cropped[:, :, 2] *= np.arange(bars.shape[1]) < random.integers(1, 3, count)[:, None]
    inside = onset + ANTICIPATION_BEATS < cropped[:, :, 2].sum(1)[window]
    crops = (random.random(count) < chance) & (np.bincount(window, inside, count) > 0)
    bars = np.where(crops[:, None, None], cropped, bars)
    return replace(excerpts, onset_beats=onset, bars=bars).keep(inside | ~crops[window])
