"""A corpus's findings as warnings and tables."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from datamodules.corpus import SPLITS
from datamodules.inspection.findings import Findings, Pair
from datamodules.inspection.shortcuts import Shortcut
from datamodules.likeness.duplicates import SAME

FEWEST_SCORED_TRACKS = 2
LISTED = 10
OFF_THE_BEAT_SHARE = 0.1  # a few loose takes are no reason to doubt a corpus's bars
_MUSIC = {"drums": "drums", "pitched": "pitched music", "all": "whole arrangements"}
SAME_MUSIC = 0.95  # the similarity from which two labels can hardly both be right
LEANS_FROM = 0.1


class _Words(NamedTuple):
    one: str
    several: str
    preposition: str
    score: str
    are_scored: bool = True


_WORDS = {
    "class": _Words("class", "classes", "in", "balanced accuracy"),
    "number": _Words("values", "ranges of values", "in", "rank correlation", are_scored=False),
    "tags": _Words("tag", "tags", "with", "mean average precision"),
}


@dataclass(frozen=True)
class Section:
    heading: str
    lines: list[str]
    rows: list[list[str]] = field(default_factory=list)
    """A table. The first row is its header."""


def warnings(findings: Findings) -> list[str]:
    """What may make a score misleading."""
    lines, words = [], _WORDS[findings.target]
    for shortcut in (shortcut for shortcut in findings.shortcuts if shortcut.alarm):
        lines.append(
            f"Shortcut: {shortcut.cue} alone guesses the label with a {words.score} of "
            f"{shortcut.score:.2f}, where chance is {shortcut.chance:.2f}. {_leaning(shortcut)}"
        )
    if leaking := _leaking_tracks(findings):
        lines.append(
            f"Leak: {leaking} of the validation and test tracks have a near-duplicate in "
            "another split, so scores may be too high."
        )
    if groups := findings.groups_across_splits:
        lines.append(
            f"Leak: the given split cuts through {len(groups)} of the groups, such as {groups[0]}. "
            "--split none makes one that does not."
        )
    if crossing := findings.tracks_across_folds:
        lines.append(
            f"Leak: {crossing} tracks have their group or a near-duplicate in another of the given "
            "folds, so scores on the folds may be too high."
        )
    if clashes := [pair for pair in _clashes(findings) if pair.similarity >= SAME_MUSIC]:
        names = {name for pair in clashes for name in pair.tracks}
        lines.append(
            f"Same music, different labels: {len(names):,} tracks, such as "
            f"{' and '.join(_each_with(clashes[0], clashes[0].labels))}. Check their labels."
        )
    if lost := findings.lost_classes:
        reasons = [f"{label} {reason}" for label, reason in lost.items()]
        more = f"; and {len(lost) - LISTED} more" if len(lost) > LISTED else ""
        lines.append(
            f"Lost {words.several}, which no model will know: {'; '.join(reasons[:LISTED])}{more}."
        )
    small = [
        row.name
        for row in findings.classes
        if min(row.tracks["validation"], row.tracks["test"]) < FEWEST_SCORED_TRACKS
        and words.are_scored
    ]
    if small:
        lines.append(
            f"Too small to score, with under {FEWEST_SCORED_TRACKS} validation or test tracks: "
            f"{', '.join(small)}."
        )
    return lines


def sections(findings: Findings) -> list[Section]:
    found = [_classes(findings), _duplicates(findings), _shortcuts(findings)]
    if skipped := findings.skipped:
        rows = [["file", "reason"], *map(list, skipped.items())]
        found.append(
            Section("Left out", [f"Files or rows that can't be used: {len(skipped):,}."], rows)
        )
    return found


def _leaning(shortcut: Shortcut) -> str:
    if shortcut.leaning is None:
        return "A model may learn that in place of the music."
    verdict = "leans on it" if shortcut.leaning >= LEANS_FROM else "hardly leans on it"
    return (
        f"The chosen model {verdict}: when a track is given another's {shortcut.cue}, its answer "
        f"moves {max(shortcut.leaning, 0):.0%} of the way to that one's label."
    )


def _leaks(findings: Findings) -> list[Pair]:
    return [pair for pair in findings.near_duplicates if len(set(pair.splits)) > 1]


def _clashes(findings: Findings) -> list[Pair]:
    return [pair for pair in findings.near_duplicates if len(set(pair.labels)) > 1]


def _each_with(pair: Pair, facts: list[str]) -> list[str]:
    return [f"{name} ({own or 'no tag'})" for name, own in zip(pair.tracks, facts, strict=True)]


def _leaking_tracks(findings: Findings) -> int:
    """Not every pair of many copies is listed, so a track shares the partners of its copies."""
    pairs = findings.near_duplicates
    split_of = {t: s for pair in pairs for t, s in zip(pair.tracks, pair.splits, strict=True)}
    copies = DisjointSet(split_of)
    for pair in pairs:
        if pair.similarity == SAME:
            copies.merge(*pair.tracks)
    reached = defaultdict(set)
    for pair in pairs:
        for name in pair.tracks:
            reached[copies[name]].update(pair.splits)
    return sum(split != "train" and len(reached[copies[t]]) > 1 for t, split in split_of.items())


def _classes(findings: Findings) -> Section:
    words = _WORDS[findings.target]
    rows = [[words.one, *SPLITS, "bars: least, median, most", "median bpm", "tracks by metre"]]
    for row in findings.classes:
        metres = [f"{metre}: {count}" for metre, count in row.metres.items()]
        rows.append(
            [
                row.name,
                *map(str, row.tracks.values()),
                ", ".join(f"{bars:.0f}" for bars in row.bars.values()),
                f"{row.median_bpm:.0f}",
                ", ".join(metres if len(metres) <= 4 else [*metres[:4], "..."]),
            ]
        )
    music = _MUSIC[findings.instrument]
    labels = f"{words.preposition} {len(rows) - 1} {words.several}"
    summary = f"{findings.tracks:,} tracks of {music} {labels}."
    lines = [summary, *findings.remarks]
    if findings.tracks_off_their_beats > OFF_THE_BEAT_SHARE * findings.tracks:
        lines.append(
            f"The notes of {findings.tracks_off_their_beats:,} tracks don't follow their files' "
            "beats. Their bars, tempi and metres are not those of the music."
        )
    return Section(words.several.capitalize(), lines, rows)


def _duplicates(findings: Findings) -> Section:
    pairs, leaks = findings.near_duplicates, _leaks(findings)
    clashes = len(_clashes(findings))
    counts = (
        f"Pairs: {len(pairs):,}. Across splits: {len(leaks):,}. With different labels: {clashes:,}."
    )
    shown = (leaks or pairs)[:LISTED]
    rows = [[*_each_with(pair, pair.splits), f"{pair.similarity:.2f}"] for pair in shown]
    header = ["closest across splits" if leaks else "closest", "and", "similarity"]
    return Section(
        "Near-duplicates", [counts if pairs else "None."], [header, *rows] if rows else []
    )


def _shortcuts(findings: Findings) -> Section:
    rows = [["from this alone", _WORDS[findings.target].score, "verdict"]]
    for shortcut in findings.shortcuts:
        exposed = f": gives away {', '.join(shortcut.gives_away)}" if shortcut.gives_away else ""
        verdict = f"SHORTCUT{exposed}" if shortcut.alarm else "no alarm"
        rows.append([shortcut.cue, f"{shortcut.score:.2f}", verdict])
    chance = "".join(f" Chance is {own.chance:.2f}." for own in findings.shortcuts[:1])
    return Section("Shortcuts", [f"How well the label can be guessed.{chance}"], rows)
