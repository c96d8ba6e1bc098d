"""Where notes end: at which note-off, and how much later under the sustain pedal."""

import numpy as np

NEVER = -1


def pair_note_offs(
    key: np.ndarray, tick: np.ndarray, is_on: np.ndarray, longest_ticks: int
) -> np.ndarray:
    """The tick at which each note-on ends, or `NEVER`. `key` tells pitches and channels apart.

    Notes of one key end in the order in which they began. A note-on that has no note-off of its own
    takes none from the others: it ends with the next one, if that is within `longest_ticks`.
    """
    order = np.argsort(key.astype(np.min_scalar_type(key.max())), kind="stable")  # by radix
    key, tick, sorted_is_on = key[order], tick[order], is_on[order]
    ons, offs = np.flatnonzero(sorted_is_on), np.flatnonzero(~sorted_is_on)
    ends = np.full(len(key), NEVER)
    # The n-th note-on of a key has its n-th note-off, unless that leaves something over.
    starts = np.append(0, np.flatnonzero(key[1:] != key[:-1]) + 1)
    edges = np.append(starts, len(key))
    sizes = edges[1:] - starts
    is_odd = 2 * np.add.reduceat(sorted_is_on, starts, dtype=int) != sizes
    if is_odd.any():
        is_even = (~is_odd).repeat(sizes)
        ons, offs = ons[is_even[ons]], offs[is_even[offs]]
    ends[ons] = tick[offs]
    lengths = tick[offs] - tick[ons]
    doubtful = ons[(lengths < 0) | ((lengths > longest_ticks) & (offs > ons + 1))]
    is_odd[np.searchsorted(starts, doubtful, side="right") - 1] = True
    for odd in np.flatnonzero(is_odd).tolist():
        own = slice(edges[odd], edges[odd + 1])
        ends[own] = _pair_uneven(tick[own], sorted_is_on[own], longest_ticks)
    in_order = np.empty_like(ends)
    in_order[order] = ends
    return in_order[is_on]


def _pair_uneven(tick: np.ndarray, is_on: np.ndarray, longest_ticks: int) -> np.ndarray:
    """One key's events. Strays are those that are left when pairs are taken out like brackets."""
    unended, is_stray = [], np.zeros(len(tick), bool)
    # A note-off long after another, as at the end of a file, only clears up after a stray.
    is_late = np.append(False, ~is_on[:-1] & (np.diff(tick) > longest_ticks)).tolist()
    for event, on in enumerate(is_on.tolist()):
        if on:
            unended.append(event)
        elif unended and not (is_late[event] and event - unended[-1] > 3):
            unended.pop()
        else:
            is_stray[event] = True
    is_stray[unended] = True
    ends = np.full(len(tick), NEVER)
    ends[is_on & ~is_stray] = tick[~is_on & ~is_stray]
    if len(offs := np.flatnonzero(~is_on)):
        strays = np.array([event for event in unended if event < offs[-1]], int)
        next_off = tick[offs[np.searchsorted(offs, strays)]]
        ends[strays] = np.where(next_off - tick[strays] <= longest_ticks, next_off, NEVER)
    return ends


def ends_under_pedal(
    onset: np.ndarray, end: np.ndarray, pitch: np.ndarray, times: np.ndarray, is_down: np.ndarray
) -> np.ndarray:
    """One instrument's notes ring on until the pedal rises, or their pitch is struck again.

    `times` are those of the pedal's moves, in order. A pedal that never rises lasts as the music.
    """
    rises = np.append(times[~is_down], max(end.max(), times[-1]))
    moves_so_far = np.searchsorted(times, end, side="left")  # one that comes with the end is late
    is_held = np.append(False, is_down)[moves_so_far]
    rise = rises[np.append(0, np.cumsum(~is_down))[moves_so_far]]
    order = np.lexsort((onset, pitch))
    again = np.full(len(onset), np.inf)
    again[order[:-1]] = np.where(np.diff(pitch[order]) == 0, onset[order[1:]], np.inf)
    return np.where(is_held, np.maximum(np.minimum(rise, again), end), end)
