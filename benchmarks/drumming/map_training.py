"""Training the network that tells drum maps, on grooves that are rewritten into each."""

from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator

from datamodules.augmentation.programmed_loops import generated_loops, loop_patterns
from encoders.kits.maps import DRUM_MAPS, ROLE_OF_MAPPED
from encoders.kits.recognition import habits
from encoders.notes import Notes
from encoders.pitches import ROLE, ROLE_OF_PITCH, ROLES

EXAMPLES, EPOCHS, BATCH_SIZE, WIDTH = 240_000, 12, 256, 96
NAMES = (*DRUM_MAPS, "unknown")
SHARES = (0.45, 0.17, 0.08, 0.1, 0.1, 0.1)
PERCUSSION = [*6 * [39, 54, 56, 58, *range(60, 83)], *range(27, 35), *range(83, 88)]
FEWEST_GROOVE_HITS = 60
_GENERAL_MIDI_OF = {22: 42, 26: 46, 58: 41}
_EXTRAS = (ROLE["hand drum"], ROLE["shaker"])


def train_map_network(tracks: list[Notes], examples: int = EXAMPLES) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    played = [(notes.onset_seconds, notes.pitch) for notes in tracks]
    grooves = [track for track in played if len(track[0]) >= FEWEST_GROOVE_HITS]
    loops = [(n.onset_seconds, n.pitch) for n in generated_loops(tuple(loop_patterns()), 8)[0]]
    labels, rows = random.choice(len(NAMES), examples, p=SHARES), []
    for label in labels:
        # A fill alone can't show its map, so fills are always General MIDI's.
        own = loops if random.random() < 0.35 else grooves if label else played
        rows.append(habits(*_example(*own[random.integers(len(own))], NAMES[label], random)))
    values, truth = torch.from_numpy(np.array(rows)), torch.from_numpy(labels)

    first, last = torch.nn.Linear(values.shape[1], WIDTH), torch.nn.Linear(WIDTH, len(NAMES))
    network = torch.nn.Sequential(first, torch.nn.ReLU(), torch.nn.Dropout(0.1), last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    batches = [own for _ in range(EPOCHS) for own in torch.randperm(examples).split(BATCH_SIZE)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, len(batches))
    for batch in batches:
        optimizer.zero_grad()
        F.cross_entropy(network(values[batch]), truth[batch]).backward()
        optimizer.step()
        schedule.step()
    weights = {"input": first.weight.T, "input_bias": first.bias}
    weights |= {"output": last.weight.T, "output_bias": last.bias}
    return {name: weight.detach().half().contiguous().numpy() for name, weight in weights.items()}


def rewritten(pitch: np.ndarray, name: str, evenness: float, random: Generator) -> np.ndarray:
    """In a plug-in's map. Near an `evenness` of 0, each role keeps to one of its pitches."""
    role, result = ROLE_OF_PITCH[pitch], pitch.copy()
    for own in np.unique(role).tolist():
        if len(choices := _pitches_of(name, own)):
            shares = random.dirichlet(np.full(len(choices), evenness))
            result[role == own] = random.choice(choices, (role == own).sum(), p=shares)
    return result


@cache
def _pitches_of(name: str, role: int) -> np.ndarray:
    listed = DRUM_MAPS[name].pitches
    return np.array([pitch for pitch, meant in listed.items() if ROLE_OF_MAPPED[meant] == role])


def _example(
    seconds: np.ndarray, pitch: np.ndarray, name: str, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    length = int(np.exp(random.uniform(np.log(40), np.log(1500))))
    first = random.integers(max(len(pitch) - length, 1))
    seconds = seconds[first : first + length] * random.uniform(0.8, 1.25)
    pitch = _as_on_another_kit(pitch[first : first + length], random)
    if name == "general_midi":
        return _with_percussion(seconds, pitch, random)
    if name == "unknown":
        if random.random() < 0.4:
            return seconds, (pitch + random.choice([-24, -12, 12, 24])).clip(0)
        lowest = random.integers(0, 70)
        return seconds, random.integers(lowest, random.integers(lowest + 16, 129), 128)[pitch]
    new = rewritten(pitch, name, float(random.choice([0.01, 0.01, 0.2, 0.5, 100])), random)
    # Players and grooves mostly use the pitches that General MIDI has too.
    stays = ROLE_OF_MAPPED[DRUM_MAPS[name].general_midi] == ROLE_OF_PITCH
    stays &= random.random(128) < random.choice([0, 0.8])
    new = np.where(stays[pitch], pitch, new)
    chokes = _pitches_of(name, len(ROLE))
    if random.random() < 0.15:
        new[random.integers(len(new), size=1 + len(new) // 200)] = random.choice(chokes)
    if random.random() < 0.15:  # the maps have gaps
        new[random.integers(len(new), size=1 + len(new) // 100)] = random.integers(128)
    is_kit = ~np.isin(ROLE_OF_PITCH[pitch], _EXTRAS)
    return (seconds[is_kit], new[is_kit]) if is_kit.any() else (seconds, new)


def _as_on_another_kit(pitch: np.ndarray, random: Generator) -> np.ndarray:
    table = np.arange(128)
    if random.random() < 0.7:
        table[list(_GENERAL_MIDI_OF)] = list(_GENERAL_MIDI_OF.values())
    for pitches in ROLES.values():
        if random.random() < 0.3:
            table[list(pitches)] = random.choice([p for p in pitches if p not in _GENERAL_MIDI_OF])
    return table[pitch]


def _with_percussion(
    seconds: np.ndarray, pitch: np.ndarray, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Some grooves get parts for percussion, and a few then lose their kit."""
    times, pitches = [seconds], [pitch]
    for _ in range(random.choice([0, 0, 0, 0, 1, 2, 3, 6, 12])):
        like = seconds[pitch == random.choice(pitch)] if random.random() < 0.5 else seconds
        like = like[random.random(len(like)) < random.choice([0.02, 0.1, 0.3, 1])]
        times.append(like + random.choice([0, 0, 0.125, 0.25]))
        pitches.append(np.full(len(like), random.choice(PERCUSSION)))
    if sum(map(len, times[1:])) > 8 and random.random() < 0.08:
        del times[0], pitches[0]
    seconds = np.concatenate(times)
    order = np.argsort(seconds)
    return seconds[order], np.concatenate(pitches)[order]
