"""Drums that a file does not declare, as in a DAW's clip on channel 1."""

import re
from collections.abc import Sequence

import numpy as np

from encoders.kits.maps import CHOKE
from encoders.kits.recognition import recognise
from encoders.notes import DEFAULT_BPM, Columns
from encoders.pitches import ROLE, ROLE_OF_PITCH

DRUM_WORDS = re.compile(
    r"(?<![a-z])(drum ?(kit|set)?|kit|perc(ussion)?|kick|snare|(hi)?hat|tom|ride|crash|cymbal|clap"
    r"|schlagzeug|batteri[ae]|bater[ií]a)s?(?![a-z])"
)
_IS_KIT_PITCH = np.isin(np.arange(128), (22, 26, *range(35, 60)))
_CYMBALS = [ROLE[name] for name in ("closed hi-hat", "open hi-hat", "hi-hat pedal", "ride")]
_KICK, _SNARE = ROLE["kick"], ROLE["snare"]
_KIT_PROGRAMS = (0, 8, 16, 24, 25, 32, 40, 48)  # those of GS and GM2
SHORT_HIT_BEATS, LONGEST_HIT_BEATS = 0.4, 1.1
TOGETHER_BEATS = 0.05
FEWEST_BARE_HITS = 8


def undeclared_kits(columns: Columns, names: Sequence[str]) -> list[int]:
    """The parts that have a kit's pitches, and are named or played as one."""
    free = np.flatnonzero(~columns["is_drum"])
    if not len(free):
        return []
    has_kit = len(free) < len(columns["is_drum"])
    free = free[np.argsort(columns["part"][free], kind="stable")]
    parts, starts = np.unique(columns["part"][free], return_index=True)
    rows = dict(zip(parts.tolist(), np.split(free, starts[1:]), strict=True))
    low = [part for part, own in rows.items() if _has_a_kits_pitches(columns["pitch"][own])]
    found = []
    for part in low:
        # Beside a kit, a part with a program is what that says, such as steel drums.
        may_be_named = not has_kit or _has_a_kits_program(columns, rows[part])
        is_named = may_be_named and DRUM_WORDS.search(names[part].lower())
        if is_named or _plays_like_a_kit(columns, rows[part]):
            found.append(part)
    if not found and not has_kit and len(rows) == 1 and _is_a_plug_ins_clip(columns):
        return list(rows)
    is_spread_out = not found and not has_kit and len(low) == len(rows) > 1
    return low if is_spread_out and _plays_like_a_kit(columns, free) else found


def _is_a_plug_ins_clip(columns: Columns) -> bool:
    """Of a file with one part: whether it plays like a kit once its drum map is applied."""
    pitch, order = columns["pitch"], np.argsort(columns["onset_beats"])
    is_short = np.median(columns["duration_beats"]) <= SHORT_HIT_BEATS
    if not is_short or _shares(pitch)[_KICK] < 0.05:
        return False
    drum_map = recognise(columns["onset_beats"][order] * 60 / DEFAULT_BPM, pitch[order])
    if drum_map is None:
        return False
    meant = drum_map.general_midi[pitch]
    return _plays_like_a_kit(columns | {"pitch": meant}, np.flatnonzero(meant != CHOKE))


def _has_a_kits_program(columns: Columns, rows: np.ndarray) -> bool:
    return bool(np.isin(columns["program"][rows], _KIT_PROGRAMS).all())


def _has_a_kits_pitches(pitch: np.ndarray) -> bool:
    """Drum plug-ins move the cymbals, but leave the kick and the snare where they are."""
    kicks, snares = _shares(pitch)[[_KICK, _SNARE]]
    return _IS_KIT_PITCH[pitch].mean() >= 0.7 or min(kicks, snares) >= 0.1


def _shares(pitch: np.ndarray) -> np.ndarray:
    return np.bincount(ROLE_OF_PITCH[pitch], minlength=len(ROLE)) / len(pitch)


def _plays_like_a_kit(columns: Columns, rows: np.ndarray) -> bool:
    """A bass line has the same pitches, but longer notes, more of a scale, and one at a time."""
    pitch, onset = columns["pitch"][rows], np.sort(columns["onset_beats"][rows])
    length = np.median(columns["duration_beats"][rows])
    if length > LONGEST_HIT_BEATS or not _has_a_kits_program(columns, rows):
        return False
    shares, is_short = _shares(pitch), length <= SHORT_HIT_BEATS
    kicks, snares = shares[_KICK], shares[_SNARE] + shares[ROLE["side stick"]]
    cymbals = shares[_CYMBALS].sum()
    together = np.count_nonzero(np.diff(onset) < TOGETHER_BEATS) / len(onset)
    if 0.2 <= cymbals < 1 and together >= 0.1:
        core = cymbals + kicks + snares
        if (is_short and core >= 0.75) or (kicks > 0 and core >= 0.9):
            return True
    has_both_skins = kicks >= 0.1 and snares >= 0.05
    if has_both_skins and is_short and together >= 0.15 and _IS_KIT_PITCH[pitch].mean() >= 0.97:
        return True
    # One hit at a time could be a bass, unless it is little but one kick and one snare.
    counts = np.bincount(pitch, minlength=128) / len(pitch)
    kick, snare = counts[[35, 36]].max(), counts[[38, 40]].max()
    is_bare = min(kick, snare) >= 0.15 and kick + snare >= 0.85 and len(rows) >= FEWEST_BARE_HITS
    is_alone = len(rows) == len(columns["pitch"])
    return bool(is_bare and (is_short or is_alone) and not columns["program"][rows].any())
