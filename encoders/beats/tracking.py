"""From the network's chances to beats: the likeliest path through tempi and places in the bar."""

from dataclasses import dataclass

import numpy as np

from encoders.beats.network import FRAMES_PER_SECOND, PLACES

GAPS = np.arange(10, 76)  # frames from one beat to the next: 300 to 40 bpm
TEMPO_COSTS = (0.6, 4.0, 9.0)  # of changing the gap by one, two and three frames
JUMP_COST = 30.0
SLIP_COST = 22.0  # of a beat whose place does not follow from the last one's
BEAT_BONUS = 0.7
PLACE_WEIGHT = 0.5
FIRST_HIT_BONUS = 12.0  # for a downbeat there, which is where most playing starts
SILENT_FRAMES = 75
NEAR_BEATS = 0.12
SMOOTHED_BEATS = 1.6

_DOWNBEATS = [PLACES.index((0, 4)), PLACES.index((0, 3))]
_BEFORE = np.array([PLACES.index(((number - 1) % bar, bar)) for number, bar in PLACES])
_CHANGE_COST = np.array([0, *TEMPO_COSTS, JUMP_COST])[
    np.abs(GAPS[:, None] - GAPS).clip(max=len(TEMPO_COSTS) + 1)
]


@dataclass(frozen=True)
class Beats:
    seconds: np.ndarray
    place: np.ndarray
    """Each one's number in its bar, from 0."""
    bar_beats: int
    """Of most bars."""


def beat_scores(chances: np.ndarray, hit_seconds: np.ndarray) -> np.ndarray:
    """(frames, places): the gain of putting a beat there. In a long silence there is none."""
    any_beat = chances.sum(1, keepdims=True).clip(0.02, 0.98)
    place = chances / chances.sum(1, keepdims=True).clip(1e-9)
    scores = np.log(any_beat / (1 - any_beat)) + BEAT_BONUS
    scores = scores + PLACE_WEIGHT * np.log(4 * place + 0.02)
    frame, hits = np.arange(len(scores)), hit_seconds * FRAMES_PER_SECOND
    first, end = np.searchsorted(hits, [frame - SILENT_FRAMES // 2, frame + SILENT_FRAMES // 2])
    return (scores * (end > first)[:, None]).astype(np.float32)


def track_beats(scores: np.ndarray, first_hit_seconds: float) -> Beats:
    first_hit, scores = round(first_hit_seconds * FRAMES_PER_SECOND), scores.copy()
    scores[first_hit - 1 : first_hit + 2, _DOWNBEATS] += FIRST_HIT_BONUS
    best = _best_paths(scores)
    gap, place, frame = _end_of_best(best, scores)
    frames, places = [], []
    while frame >= 0:
        frames.append(frame)
        places.append(place)
        if (frame := frame - GAPS[gap]) >= 0:
            ended = _ended_at(frame, best, scores) - _CHANGE_COST[gap, :, None]
            ended[:, _BEFORE[place]] += SLIP_COST
            gap, place = divmod(int(ended.argmax()), len(PLACES))
    numbers, bars = np.array(PLACES)[places[::-1]].T
    return Beats(np.array(frames[::-1]) / FRAMES_PER_SECOND, numbers, int(np.median(bars)))


def _best_paths(scores: np.ndarray) -> np.ndarray:
    """[frame + GAPS[-1], gap, place]: the best score of a beat there that leads on so."""
    lead, gaps = GAPS[-1], np.arange(len(GAPS))
    best = np.zeros((lead + len(scores), len(GAPS), len(PLACES)), np.float32)
    for first in range(0, len(scores), GAPS[0]):  # no beat follows another sooner
        frame = np.arange(first, min(first + GAPS[0], len(scores)))
        ended = best[lead + frame[:, None] - GAPS, gaps] + scores[frame, None]
        going_on = np.maximum(ended, ended.max(1, keepdims=True) - JUMP_COST)
        for change, cost in enumerate(TEMPO_COSTS, 1):
            changed = ended - cost
            np.maximum(going_on[:, change:], changed[:, :-change], out=going_on[:, change:])
            np.maximum(going_on[:, :-change], changed[:, change:], out=going_on[:, :-change])
        slipped = going_on.max(2, keepdims=True) - SLIP_COST
        best[lead + frame] = np.maximum(going_on[:, :, _BEFORE], slipped)
    return best


def _ended_at(frame: int, best: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(gaps, places): the best score of the paths whose latest beat is at this frame."""
    return best[GAPS[-1] + frame - GAPS, np.arange(len(GAPS))] + scores[frame]


def _end_of_best(best: np.ndarray, scores: np.ndarray) -> tuple[int, int, int]:
    """The gap, place and frame of a last beat, after which there is no room for another."""
    frames = np.arange(len(scores) - GAPS[-1], len(scores))
    ended = np.stack([_ended_at(frame, best, scores) for frame in frames], 2)
    is_last = frames + GAPS[:, None, None] >= len(scores)
    gap, place, last = np.unravel_index(np.where(is_last, ended, -np.inf).argmax(), ended.shape)
    return int(gap), int(place), int(frames[last])


def refined(beats: np.ndarray, hits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Beats, in seconds, moved from their frames onto a smooth curve through the hits near them."""
    numbers, smooth = np.arange(len(beats)), beats
    for _ in range(2):
        place = np.interp(hits, smooth, numbers, -1, -1)
        nearest = np.rint(place).astype(int)
        near = (np.abs(place - nearest) < NEAR_BEATS) & (nearest >= 0)
        closeness = 1 - ((place - nearest)[near] / NEAR_BEATS) ** 2
        own, weight = nearest[near], closeness * weights[near] / weights.mean()
        # A beat without a hit keeps a little weight where it was tracked.
        total = np.bincount(own, weight, len(beats)) + 0.02
        mean = (np.bincount(own, weight * hits[near], len(beats)) + 0.02 * beats) / total
        smooth = _local_line(mean, total.clip(max=2))
    return smooth if (np.diff(smooth) > 0).all() else beats


def _local_line(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """At each place, the value of a straight line that is fitted to the places around it."""
    reach = int(4 * SMOOTHED_BEATS)
    apart = np.arange(-reach, reach + 1)
    bell = np.exp(-0.5 * (apart / SMOOTHED_BEATS) ** 2)

    def moment(series: np.ndarray, power: int) -> np.ndarray:
        return np.correlate(np.pad(series, reach), bell * apart**power, "valid")

    w0, w1, w2 = (moment(weights, power) for power in range(3))
    v0, v1 = (moment(weights * values, power) for power in range(2))
    return (w2 * v0 - w1 * v1) / (w0 * w2 - w1**2)
