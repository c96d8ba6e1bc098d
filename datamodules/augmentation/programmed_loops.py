"""Drum loops as people program them, generated from the patterns in `loop_patterns.yaml`."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from encoders.errors import UsageError
from encoders.notes import Notes, TempoMap

VELOCITIES = {"X": 110, "x": 85, "O": 90, "o": 45, "?": 75}
CLOSED_HI_HAT, OPEN_HI_HAT = 42, 46
OPTIONAL_CHANCE = 1 / 3
HIT_BEATS = 0.2
LOOPS_PER_STYLE = 500


@cache
def loop_patterns() -> dict[str, list[dict[str, Any]]]:
    """The feels of each style."""
    return yaml.safe_load((Path(__file__).parent / "loop_patterns.yaml").read_bytes())


def has_patterns(classes: tuple[str, ...]) -> bool:
    return all(name.lower() in loop_patterns() for name in classes)


@cache
def generated_loops(classes: tuple[str, ...], bars: int) -> tuple[list[Notes], np.ndarray]:
    """Always the same loops, and each one's index in `classes`."""
    if not has_patterns(classes):
        raise UsageError(f"generated_loops has only {', '.join(loop_patterns())}; set it to 0")
    random, labels = np.random.default_rng(0), np.arange(len(classes)).repeat(LOOPS_PER_STYLE)
    return [generate_loop(classes[label].lower(), bars, random) for label in labels], labels


def generate_loop(style: str, bars: int, random: np.random.Generator) -> Notes:
    feels = loop_patterns()[style]
    weights = np.array([feel["weight"] for feel in feels])
    feel = feels[random.choice(len(feels), p=weights / weights.sum())]
    hits: list[tuple[float, int, int]] = []
    while not hits:
        for part in feel["parts"]:
            if random.random() < part.get("chance", 1):
                drum, patterns = random.choice(part["drums"]), part["bars"].split()
                hits += play_pattern(patterns[random.integers(len(patterns))], drum, bars, random)
    onset, pitch, velocity = np.array(hits).T
    tempo = TempoMap.constant(random.uniform(*feel["bpm"]))
    return Notes.arrange(onset, np.full(len(hits), HIT_BEATS), pitch, velocity, tempo)


def play_pattern(
    pattern: str, drum: int, bars: int, random: np.random.Generator
) -> list[tuple[float, int, int]]:
    """The onset, pitch and velocity of each hit, with the pattern repeated to fill `bars`."""
    cycle = [
        [
            (4 * step / len(grid), mark)
            for step, mark in enumerate(grid)
            if mark != "." and (mark != "?" or random.random() < OPTIONAL_CHANCE)
        ]
        for grid in pattern.split("|")
    ]
    opened = OPEN_HI_HAT if drum == CLOSED_HI_HAT else drum
    return [
        (4 * bar + beat, opened if mark == "O" else drum, VELOCITIES[mark])
        for bar in range(bars)
        for beat, mark in cycle[bar % len(cycle)]
    ]
