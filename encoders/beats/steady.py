"""The beats of pitched music that keeps one tempo: mending a late start, or a wrong tempo."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from encoders.beats import pulse
from encoders.beats.retiming import on_found_beats, shifted
from encoders.notes import Metre, Notes

LEAST_FIT = 0.35
EXACT_FIT = 0.8
LUCK = 3.0  # n notes without a pulse fit the best of all grids by up to this over the root of n
SAMPLES_PER_SECOND = 100
PULSES_PER_SECOND = (1.2, 14)
BPM_RANGE, USUAL_BPM = (48, 208), 108
MAX_SECONDS = 3600
PLACES = 24
# How often accents fall on a downbeat, a bar's middle, a beat and a half beat.
DOWNBEAT, MIDDLE, BEAT, HALF_BEAT = 1.0, 0.7, 0.5, 0.2
FIRST_NOTE_BONUS, OTHER_METRE_COST, OCTAVE_COST, CLEAR_GAIN = 0.12, 0.03, 0.12, 0.15
REPETITION_WEIGHT = 0.6


class _Reading(NamedTuple):
    score: float
    metre: Metre
    pulses_per_beat: int
    downbeat: int
    """The pulse that one falls on."""


def with_steady_beats(notes: Notes) -> Notes:
    first, accents = _accents(notes)
    beats, seconds = notes.onset_beats[first], notes.onset_seconds[first]
    fit = np.abs(pulse.pulses(beats, np.ones(len(first)))).max()
    is_on_a_grid = fit >= LEAST_FIT or pulse.is_quantised(beats)
    if is_on_a_grid and (_was_set_by_hand(notes) or pulse.has_plain_values(beats, accents)):
        return with_offset_mended(notes)
    steady = _steady_pulse(seconds) if seconds[-1] - seconds[0] <= MAX_SECONDS else None
    unchanged = notes if is_on_a_grid else replace(notes, bars_are="arbitrary")
    if steady is None:
        return unchanged
    start, period = steady
    numbers = np.rint((seconds - start) / period).astype(int)
    readings = _readings(numbers, accents, notes.pitch[first], period, notes.metres[0])
    if not readings:  # no usual tempo makes the stated bar of whole pulses
        return unchanged
    best, own_pulses = max(readings, key=lambda own: own.score), 60 / notes.mean_bpm / period
    as_stated = [r.score for r in readings if abs(r.pulses_per_beat / own_pulses - 1) < 1e-3]
    if is_on_a_grid and as_stated and best.score < max(as_stated) + CLEAR_GAIN:
        return with_offset_mended(notes)
    beat = best.pulses_per_beat * period
    times = start + best.downbeat * period + beat * np.arange(2)
    return on_found_beats(notes, times, (best.metre,))


def with_offset_mended(notes: Notes) -> Notes:
    """For notes whose tempo is right. One that starts on a bar line, or by a pick-up, stays."""
    if pulse.starts_on_a_bar_line(notes) or len(notes.metres) > 1:
        return notes
    first, accents = _accents(notes)
    beats, metre = notes.onset_beats[first], notes.metres[0]
    unit = min(4 / metre.denominator, 1)
    folded = np.bincount(np.rint(beats / unit * PLACES).astype(int) % PLACES, accents, PLACES)
    folded = folded + np.roll(folded, 1) + np.roll(folded, -1)
    # Quantised notes between the places of any score can only have been moved.
    is_between = np.abs((beats[0] * np.array([8, 12]) + 0.5) % 1 - 0.5).min() > 0.06
    was_moved = is_between and pulse.is_quantised(beats - beats[0])
    starts_on_the_strongest = folded[round(beats[0] / unit * PLACES) % PLACES] == folded.max()
    if not was_moved and folded[0] >= (0.5 if starts_on_the_strongest else 0.3) * folded.max():
        return notes
    offset = folded.argmax() / PLACES * unit
    late = (beats - offset + unit / 2) % unit - unit / 2
    offset += np.median(late[np.abs(late) <= 2 * unit / PLACES])
    numbers = np.rint((beats - offset) * pulse.SLOTS).astype(int)
    best = _best_downbeat(numbers, accents, metre, pulse.SLOTS, round(unit * pulse.SLOTS) or 1)
    return shifted(notes, offset + best.downbeat / pulse.SLOTS)


def _accents(notes: Notes) -> tuple[np.ndarray, np.ndarray]:
    """Each chord's first note, and its weight: more if it is long, full, low or loud."""
    seconds = notes.onset_seconds
    first = pulse.chord_starts(seconds)
    gaps = np.diff(seconds[first], append=np.inf)
    held = np.maximum.reduceat(notes.end_seconds - seconds, first)
    length = (np.maximum(gaps, held) / np.median(gaps).clip(max=10)).clip(0.5, 4) ** 0.6
    size = np.diff(first, append=len(notes)) ** 0.5
    lowest = np.minimum.reduceat(notes.pitch, first)
    depth = 1 + 0.5 * (lowest < np.median(lowest) - 7)
    return first, length * size * depth * np.maximum.reduceat(notes.velocity, first)


def _was_set_by_hand(notes: Notes) -> bool:
    """A recorder that knows nothing of the music writes one tempo, and 4/4."""
    return len(notes.tempo.bpm) > 1 or list(map(str, notes.metres)) != ["4/4"]


def _steady_pulse(seconds: np.ndarray) -> tuple[float, float] | None:
    """The start and the period of the slowest even pulse that the notes keep to."""
    samples = np.rint((seconds - seconds[0]) * SAMPLES_PER_SECOND).astype(int)
    size = 2 ** int(4 * samples[-1]).bit_length()
    rates = np.fft.rfftfreq(size, 1 / SAMPLES_PER_SECOND)
    fits = np.abs(np.fft.rfft(np.bincount(samples, minlength=size))) / len(seconds)
    fits[(rates < PULSES_PER_SECOND[0]) | (rates > PULSES_PER_SECOND[1])] = 0
    if fits.max() < max(LEAST_FIT, min(LUCK / len(seconds) ** 0.5, EXACT_FIT)):
        return None
    rate = rates[fits.argmax()]
    for parts in (4, 3, 2):
        if fits[np.abs(rates - rate / parts) <= rates[1]].max() > 0.95 * fits.max():
            rate /= parts
            break
    phase = np.angle(np.exp(2j * np.pi * rate * seconds).sum()) / (2 * np.pi)
    place = rate * seconds - phase
    near = np.abs(place - place.round()) < 0.25
    period, start = np.polyfit(place.round()[near], seconds[near], 1)
    return start + period * round(place[0]), period


def _readings(
    numbers: np.ndarray, accents: np.ndarray, pitch: np.ndarray, period: float, stated: Metre
) -> list[_Reading]:
    """Each way to group pulses into beats and bars, with its best downbeat."""
    readings = []
    for metre in (stated, Metre(3, 4)) if str(stated) == "4/4" else (stated,):
        for count in (1, 2, 3, 4, 6, 8):
            bpm = 60 / (count * period)
            if BPM_RANGE[0] <= bpm <= BPM_RANGE[1] and (count * metre.bar_beats).is_integer():
                best = _best_downbeat(numbers, accents, metre, count, 1)
                cost = OCTAVE_COST * np.log2(bpm / USUAL_BPM) ** 2
                cost += OTHER_METRE_COST * (metre != stated)
                cost -= REPETITION_WEIGHT * _repetition(
                    numbers, pitch, int(count * metre.bar_beats)
                )
                readings.append(best._replace(score=best.score - cost))
    return readings


def _repetition(numbers: np.ndarray, pitch: np.ndarray, bar: int) -> float:
    """The share of notes that come again one, two or four bars later, whichever is most."""
    events = 128 * numbers + pitch
    later = events + 128 * bar * np.array([[1], [2], [4]])
    return float((np.isin(later, events).sum(1) / ((later <= events[-1]).sum(1) + 4)).max())


def _best_downbeat(
    numbers: np.ndarray, accents: np.ndarray, metre: Metre, pulses_per_beat: int, step: int
) -> _Reading:
    """By the correlation of accents, at pulses with these `numbers`, with the metre's own."""
    bar = max(round(metre.bar_beats * pulses_per_beat), 1)
    is_compound = metre.numerator % 3 == 0 and metre.denominator >= 8
    beat = pulses_per_beat * (12 / metre.denominator if is_compound else 1)
    place = np.arange(bar)
    is_on = [place % length == 0 for length in (bar, bar / 2, beat, beat / (2 + is_compound))]
    is_on[1] &= is_on[2]
    strength = np.select(is_on, [DOWNBEAT, MIDDLE, BEAT, HALF_BEAT], 0)
    series = np.bincount(numbers - numbers[0], accents)
    folded = np.bincount((np.arange(len(series)) + numbers[0]) % bar, series - series.mean(), bar)
    downbeats = place[::step]
    scores = strength[(place - downbeats[:, None]) % bar] @ folded
    scores /= len(series) * series.std() * strength.std() + 1e-9
    scores += FIRST_NOTE_BONUS * (downbeats == numbers[0] % bar)
    return _Reading(scores.max(), metre, pulses_per_beat, int(downbeats[scores.argmax()]))
