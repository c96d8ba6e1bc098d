"""Counted patterns. Each kind is a list of codes, one for every time that a pattern occurs.

Codes are hashed into a fixed number of columns, so there is no vocabulary to learn or to save.
"""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from encoders.notes import Notes
from encoders.pitches import ROLE_OF_PITCH, VOICE_OF_PITCH, VOICES
from encoders.profiles.features import nearest
from encoders.profiles.hearing import CHORD_SECONDS, Hearing, unit_rows
from encoders.profiles.rows import joint, runs, runs_up_to, scrambled
from encoders.profiles.timing import RATIOS, VALUES
from encoders.profiles.tonal import CHORD_TEMPLATES

Kinds = Iterator[np.ndarray]

_BITS = 1 << np.arange(12, dtype=np.int16)
_RATIOS = np.array([1 / 3, 1 / 2, 1, 2, 3])
_FINE_RATIOS = np.array(list(RATIOS.values()))
_VALUES = np.array(list(VALUES.values()))


def pitch(heard: Hearing) -> Kinds:
    """The only family that tells one key from another."""
    yield from (heard.pitch, joint(heard.degree, heard.pitch // 12))
    yield runs(heard.pitch[heard.melody] % 12, 2)
    yield heard.ringing @ _BITS


def harmony(heard: Hearing) -> Kinds:
    rotations = _rotations()
    sounding, lowest = heard.ringing @ _BITS, heard.lowest_held
    in_key, over_bass = rotations[sounding, heard.tonic], rotations[sounding, lowest % 12]
    yield from (rotations[sounding].min(1), in_key, over_bass)
    yield runs(_changes(in_key), 2)
    yield joint(over_bass[:-1], np.diff(lowest) % 12, over_bass[1:])
    yield joint(over_bass, (heard.pitch[heard.highest] - lowest) % 12)
    struck, bottom = _struck(heard), heard.pitch[heard.lowest]
    chords = rotations[struck, bottom % 12]
    yield from (rotations[struck].min(1), runs(rotations[struck, heard.tonic], 2))
    yield joint(chords[:-1], np.diff(bottom) % 12, chords[1:])
    yield rotations[_held(heard), lowest % 12]
    mode = heard.fits.argmax() // 12
    yield joint(heard.degree[heard.highest], (lowest - heard.tonic) % 12 + 12 * mode)
    for seconds in (0.5, 2):
        chroma = heard.chroma(seconds)
        strong = (chroma > 0.3 * chroma.max(1, keepdims=True)) @ _BITS
        chords = _changes((unit_rows(chroma) @ CHORD_TEMPLATES.T).argmax(1))
        kind, root = np.divmod(chords, 12)
        yield from (strong, rotations[strong].min(1), runs(chords, 2))
        yield joint(kind[:-1], np.diff(root) % 12, kind[1:])


def melody(heard: Hearing) -> Kinds:
    notes = heard.melody
    steps, degrees = np.diff(heard.pitch[notes]), heard.degree[notes]
    gaps = np.diff(heard.onset[notes])
    of_steps, of_degrees = runs_up_to(steps, 4), runs_up_to(degrees, 5)
    yield from (*of_steps, of_degrees[1], of_degrees[2], of_degrees[4])
    yield from runs_up_to(steps[steps != 0], 5)[2::2]
    yield runs(np.sign(steps), 6)
    timed = joint(steps[1:], nearest(gaps[1:] / gaps[:-1], _RATIOS))
    yield from (timed, runs(timed, 2))
    # Variants of a tune keep its long notes, and its rough shape from start to end.
    long = heard.pitch[notes][:-1][gaps >= 0.99 * _median(gaps)]
    yield runs(np.diff(_changes(long)), 3)
    height = heard.pitch[notes] - int(_median(heard.pitch[notes]))
    place = np.linspace(0, 1, len(notes), endpoint=False)
    yield joint((8 * place).astype(int), height // 2)
    yield joint((4 * place[2:]).astype(int), of_steps[1])


def bass(heard: Hearing) -> Kinds:
    steps = np.diff(heard.pitch[heard.bass])
    yield from runs_up_to(steps, 3)
    yield runs(_changes(heard.degree[heard.bass]), 3)


def rhythm(heard: Hearing) -> Kinds:
    gaps, ratios = _octaves(heard.gap, 3), heard.gap[1:] / heard.gap[:-1]
    yield from (_octaves(heard.gap, 8), runs(gaps, 2), runs(_octaves(heard.gap, 1.5), 4))
    yield from (runs(nearest(ratios, _FINE_RATIOS), 2), runs(nearest(ratios, _RATIOS), 4))
    yield joint(gaps, heard.chord_size[:-1].clip(max=5))
    yield runs(joint(_octaves(heard.gap, 2), heard.chord_size[:-1].clip(max=3)), 2)
    yield joint(_octaves(heard.gap, 2), np.diff(heard.pitch[heard.highest]))


def metre(heard: Hearing) -> Kinds:
    notes, line = heard.notes, heard.melody
    rows = np.flatnonzero(~notes.is_drum)[line]
    beats, place = notes.onset_beats[rows], notes.place_in_bar(48)[rows]
    values, steps = nearest(np.diff(beats), _VALUES), np.diff(heard.pitch[line])
    yield from runs_up_to(values, 4)[1::2]
    yield from (joint(place[:-1], values), joint(place, heard.degree[line]))
    yield joint(place[1:] % 12, steps)
    yield runs(joint(values, steps), 2)
    yield _sets(notes.bar[rows], place)
    on_beats = np.diff(heard.pitch[line][np.abs(beats - np.rint(beats)) < 0.1])
    yield from runs_up_to(on_beats, 3)[1:]
    yield _sets(notes.bar, notes.place_in_bar(16))


def dynamics(heard: Hearing) -> Kinds:
    velocity, line = heard.velocity.astype(int), heard.melody
    changes = np.rint(np.diff(velocity[line]) / 6).astype(int)
    top, bottom = velocity[heard.highest], velocity[heard.lowest]
    yield from (velocity, joint(heard.pitch // 4, velocity // 6))
    yield joint(heard.pitch // 12, velocity // 12, _octaves(heard.length, 1))
    yield from (runs(changes, 2), joint(changes, np.diff(heard.pitch[line]).clip(-8, 8)))
    yield joint(top // 8, bottom // 8, heard.chord_size.clip(max=4))
    yield joint(top[:-1] // 8, _octaves(heard.gap, 2))
    yield joint(top // 8, heard.chord_size.clip(max=5), _octaves(heard.length[heard.highest], 1))
    below_top = heard.pitch - heard.pitch[heard.highest][heard.chord]
    yield joint(below_top, (velocity - top[heard.chord]) // 8)


def articulation(heard: Hearing) -> Kinds:
    line, last = heard.melody, heard.firsts + heard.chord_size - 1
    length, gaps = heard.length[line][:-1], np.diff(heard.onset[line])
    yield joint(_octaves(length, 3), _octaves(gaps, 3))
    yield joint(_octaves(length / gaps, 3), np.diff(heard.pitch[line]).clip(-8, 8))
    yield joint(_octaves(heard.onset[last] - heard.chord_onset + 0.002, 2), heard.chord_size)
    yield joint(heard.pitch // 4, _octaves(heard.length, 2))


def pedal(heard: Hearing) -> Kinds:
    yield joint(_octaves(heard.ring, 2), _octaves(heard.length, 2), heard.pitch // 24)


def texture(heard: Hearing) -> Kinds:
    top, bottom = heard.pitch[heard.highest], heard.pitch[heard.lowest]
    size, lowest_held = heard.chord_size.clip(max=5), heard.lowest_held
    chord, held = heard.held_keys
    above_bottom = heard.pitch - bottom[heard.chord]
    yield from (_sets(heard.chord, above_bottom), _sets(chord, held - lowest_held[chord]))
    yield from (joint(above_bottom, heard.pitch // 12), joint(top - lowest_held, size))
    yield joint(bottom // 4, (top - bottom) // 3, size)
    yield joint(size, np.bincount(chord).clip(max=8), heard.ringing.sum(1))
    yield from (runs(size, 4), runs(joint(top // 12, size.clip(max=3)), 3))
    tops, bottoms = np.diff(top), np.diff(bottom)
    yield from (*runs_up_to(tops, 3)[1:], runs(bottoms, 2), joint(tops, bottoms))
    yield joint(tops.clip(-12, 12), size[:-1], size[1:])
    yield runs(joint(np.sign(tops), np.sign(bottoms)), 4)
    upwards = heard.pitch[np.lexsort((heard.pitch, heard.chord))]
    yield from runs_up_to(np.diff(upwards), 3)[1:]
    yield joint(upwards[:-1] // 6, np.diff(upwards))


def instruments(heard: Hearing) -> Kinds:
    program = heard.notes.program[~heard.notes.is_drum]
    yield from (np.unique(program), joint(program, heard.pitch // 12))
    yield joint(program // 8, _octaves(heard.length, 1))


def drums(heard: Hearing) -> Kinds:
    notes = heard.notes
    hits = np.flatnonzero(notes.is_drum)
    role, level = ROLE_OF_PITCH[notes.pitch[hits]], notes.velocity[hits] // 32
    onset = notes.onset_seconds[hits]
    is_first = np.diff(onset, prepend=-np.inf) > CHORD_SECONDS
    strokes = _sets(is_first.cumsum(), role)
    yield from (joint(notes.pitch[hits], level), runs(strokes, 2), runs(strokes, 3))
    yield joint(strokes[:-1], _octaves(np.diff(onset[is_first]), 3))
    hits = hits if heard.has_beats else hits[:0]
    role, level = role[: len(hits)], level[: len(hits)]
    place, voice = notes.place_in_bar(16)[hits], VOICE_OF_PITCH[notes.pitch[hits]]
    beat, twelfth = np.divmod(np.rint(notes.onset_beats[hits] * 12).astype(int), 12)
    yield from (joint(role, place, level // 2), joint(role, twelfth, level))
    yield _sets(notes.bar[hits] * len(VOICES) + voice, joint(voice, place))
    yield _sets((2 * notes.bar[hits] + place // 8) * len(VOICES) + voice, joint(voice, place))
    yield _sets(beat, joint(voice, place % 4))


FAMILIES = (
    *(pitch, harmony, melody, bass, rhythm, metre),
    *(dynamics, articulation, pedal, texture, instruments, drums),
)


def patterns(heard: Hearing, without: str = "") -> list[np.ndarray]:
    """The same kinds, in the same order, for any track."""
    has = {metre: heard.has_beats, drums: bool(heard.notes.is_drum.any())}
    kinds: list[np.ndarray] = []
    for family in FAMILIES:
        if family.__name__ != without:
            kinds += family(heard) if has.get(family, len(heard.pitch)) else _empty(family)
    return kinds


def family_of_each_kind() -> list[str]:
    return [family.__name__ for family in FAMILIES for _ in _empty(family)]


@cache
def _empty(family: Callable[[Hearing], Kinds]) -> list[np.ndarray]:
    return [codes[:0] for codes in family(Hearing(Notes.of_one("pitched")))]


def _octaves(values: np.ndarray, steps: float) -> np.ndarray:
    """On a scale with so many steps to each doubling."""
    return np.floor(steps * np.log2(values) + 0.37).astype(int)  # no edge at a round value


def _struck(heard: Hearing) -> np.ndarray:
    """Each chord's pitch classes, as bits."""
    return np.bitwise_or.reduceat(_BITS[heard.pitch % 12], heard.firsts)


def _held(heard: Hearing) -> np.ndarray:
    """The pitch classes of the keys that are down at each chord, as bits."""
    chord, pitch = heard.held_keys
    firsts = np.searchsorted(chord, np.arange(len(heard.firsts)))
    return np.bitwise_or.reduceat(_BITS[pitch % 12], firsts)


def _changes(values: np.ndarray) -> np.ndarray:
    return values[values != np.append(-1, values[:-1])]


def _median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else 0.0


def _sets(owner: np.ndarray, member: np.ndarray) -> np.ndarray:
    """For each owner in turn, one code for the set of its members."""
    order = np.lexsort((member, owner))
    owner, member = owner[order], member[order]
    is_first = np.ones(len(owner), bool)
    is_first[1:] = owner[1:] != owner[:-1]
    is_new = is_first.copy()
    is_new[1:] |= member[1:] != member[:-1]
    return np.add.reduceat(scrambled(member) * is_new, np.flatnonzero(is_first))


@cache
def _rotations() -> np.ndarray:
    """(4096, 12): each set of pitch classes, as bits, counted from each root."""
    sets, roots = np.arange(4096)[:, None], np.arange(12)
    return (sets >> roots | sets << 12 - roots) & 4095
