"""Training the beat network on Groove's training split and on generated loops."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator

from datamodules.augmentation.changes import augment
from datamodules.augmentation.excerpts import Excerpts, ExcerptSource
from datamodules.augmentation.programmed_loops import generated_loops, loop_patterns
from datamodules.batching.sampling import draw_batches, window_probabilities
from datamodules.corpus import Track
from datamodules.settings import DataSettings
from datamodules.windows import cut_windows
from encoders.beats import network
from encoders.beats.network import FRAMES_PER_SECOND, FRAMES_PER_STEP, PLACES
from encoders.pitches import ROLE, ROLE_OF_PITCH

STEPS, BATCH_SIZE, WIDTH, LEARNING_RATE = 12_000, 16, 56, 0.004
BARS, FRAMES = 8, 10 * FRAMES_PER_SECOND
LOOP_SHARE, WALTZ_SHARE, TRANSCRIBED_SHARE = 0.25, 0.06, 0.3
CHANGES = DataSettings(vary_playing=1.1, vary_kit=0.15, swap_parts=0.3, programmed=0.08)
BEAT_FRAMES = 2.0  # a frame nearer than this to a beat is partly that beat
_AS_TRANSCRIBED = {"open hi-hat": 42, "hi-hat pedal": 42, "side stick": 38, "ride": 49, "bell": 49}


def train_beat_network(tracks: list[Track], steps: int = STEPS) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    weights = _first_weights()
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.1)
    for values, targets in islice(_batches(tracks, np.random.default_rng(0)), steps):
        logits = network.logits(torch.from_numpy(values), weights, torch)
        optimizer.zero_grad()
        F.cross_entropy(logits.flatten(0, 1), torch.from_numpy(targets).flatten(0, 1)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1)
        optimizer.step()
        schedule.step()
    return {name: weight.detach().half().numpy() for name, weight in weights.items()}


def _first_weights() -> dict[str, torch.Tensor]:
    outputs = FRAMES_PER_STEP * (len(PLACES) + 1)
    weights = {
        "input": 0.7 * torch.randn(FRAMES_PER_STEP * network.FRAME_WIDTH, WIDTH),
        "output": 0.02 * torch.randn(WIDTH, outputs),
        "bias": torch.tensor(([0.0] * len(PLACES) + [4.0]) * FRAMES_PER_STEP),
    }
    for layer in range(len(network.DILATIONS)):
        weights[f"{layer}.taps"] = 0.5 * torch.randn(3 * WIDTH, WIDTH) / (3 * WIDTH) ** 0.5
        weights[f"{layer}.bias"] = torch.zeros(WIDTH)
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def _batches(tracks: list[Track], random: Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    loops, _ = generated_loops(tuple(loop_patterns()), BARS)
    notes = [track.notes for track in tracks] + loops
    styles = [track.label for track in tracks] + [""] * len(loops)
    windows = cut_windows(notes, BARS)
    labels = np.unique(styles, return_inverse=True)[1][windows["track"]]
    is_loop = windows["track"] >= len(tracks)
    chances = np.full(len(windows), LOOP_SHARE / is_loop.sum())
    played = window_probabilities(windows["track"][~is_loop], labels[~is_loop], 0.6, 0.3)
    chances[~is_loop] = (1 - LOOP_SHARE) * played
    source = ExcerptSource(notes, windows)
    for chosen in draw_batches(chances, BATCH_SIZE, random):
        # Loops swap no parts, since they are of all styles.
        kinds = np.where(is_loop[chosen], -1 - np.arange(BATCH_SIZE), labels[chosen])
        excerpts = augment(source.cut(chosen), kinds, is_loop[chosen], CHANGES, random)
        excerpts = replace(excerpts, bpm=windows["bpm"][chosen])
        values, targets = zip(
            *(_example(excerpts, n, random) for n in range(BATCH_SIZE)), strict=True
        )
        yield np.stack(values), np.stack(targets)


def _example(excerpts: Excerpts, window: int, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Frames, and what each one is. Those outside the playing have no target."""
    own = excerpts.take(excerpts.window == window)
    onset, beats, bar = own.onset_beats, int(excerpts.beats[window]), 4
    heard = np.ones(len(onset), bool)
    if random.random() < WALTZ_SHARE:
        beat, lost = (onset + 0.125) // 1, random.integers(1, 4)
        heard = beat % 4 != lost
        onset, beats, bar = onset - (beat - lost) // 4 - 1, beats * 3 // 4, 3
    pitch, velocity = own.pitch, own.velocity
    if random.random() < TRANSCRIBED_SHARE:
        heard &= velocity > random.uniform(0, 0.6) * velocity.mean()
        pitch, velocity = _fewer_drums(pitch, random), np.ones(len(pitch))

    period = 60 / excerpts.bpm[window] * np.exp(random.normal(0, random.choice([0.07, 0.22])))
    wander = random.normal(0, random.uniform(0, 0.008), beats + 3).cumsum()
    times = (period * np.exp(wander)).cumsum()
    spare = max(times[-2] - times[1] - FRAMES / FRAMES_PER_SECOND, 0)
    from_the_start = random.random() < 0.3
    times -= times[1] + (-random.uniform(0, 1) if from_the_start else random.uniform(0, spare + 2))
    seconds = np.interp(onset, np.arange(-1, beats + 2), times)
    seconds += random.normal(0, random.uniform(0, 0.008), len(seconds))
    values = network.frames(np.where(heard, seconds, -1), pitch, velocity, FRAMES)

    at = times[1:-1] * FRAMES_PER_SECOND
    frame = np.arange(FRAMES)
    nearest = np.rint(np.interp(frame, at, np.arange(len(at)))).astype(int)
    share = (BEAT_FRAMES + 0.25 - np.abs(frame - at[nearest])).clip(0, 1)
    targets = np.zeros((FRAMES, len(PLACES) + 1), np.float32)
    targets[frame, PLACES.index((0, bar)) + nearest % bar] = share
    targets[:, -1] = 1 - share
    targets[(frame < at[0] - 10) | (frame > at[-1] - 5)] = 0
    return values, targets


def _fewer_drums(pitch: np.ndarray, random: Generator) -> np.ndarray:
    """Transcriptions tell few drums apart."""
    role = ROLE_OF_PITCH[pitch]
    for name, stand_in in _AS_TRANSCRIBED.items():
        if random.random() < 0.5:
            pitch = np.where(role == ROLE[name], stand_in, pitch)
    return pitch
