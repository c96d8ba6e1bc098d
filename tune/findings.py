"""What to know about a corpus before trusting a score on it: as facts, and as tables and text."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from datamodules.corpus import SPLITS, Corpus
from datamodules.duplicates import near_duplicates
from tune.shortcuts import find_shortcuts

Findings = dict[str, Any]
FEWEST_SCORED_TRACKS = 2
LISTED = 10


@dataclass(frozen=True)
class Section:
    heading: str
    lines: list[str]
    rows: list[list[str]] = field(default_factory=list)
    """A table. The first row is its header."""


def inspect_corpus(corpus: Corpus) -> Findings:
    tracks, classes = corpus.tracks, []
    for number, name in enumerate(corpus.classes):
        own = [tracks[index] for index in np.flatnonzero(corpus.labels == number)]
        metres = Counter(m for track in own for m in dict.fromkeys(map(str, track.notes.metres)))
        bars = np.percentile([track.notes.bar_count for track in own], [0, 50, 100])
        classes.append(
            {
                "class": name,
                "tracks": {split: sum(t.split == split for t in own) for split in SPLITS},
                "bars": dict(zip(("least", "median", "most"), bars.tolist(), strict=True)),
                "median_bpm": float(np.median([track.notes.mean_bpm for track in own])),
                "metres": dict(metres.most_common()),
            }
        )
    splits_of = defaultdict(set)
    for track in (track for track in tracks if track.group):
        splits_of[track.group.casefold()].add(track.split)
    pairs = near_duplicates([track.notes for track in tracks]).tolist()
    return {
        "data": corpus.name,
        "instrument": corpus.instrument,
        "tracks": len(tracks),
        "remarks": list(corpus.remarks),
        "classes": classes,
        "skipped": corpus.skipped,
        "near_duplicates": [
            {
                "tracks": [tracks[one].name, tracks[other].name],
                "splits": [tracks[one].split, tracks[other].split],
                "labels": [tracks[one].label, tracks[other].label],
                "similarity": round(similarity, 3),
            }
            for one, other, similarity in pairs
        ],
        "groups_across_splits": sorted(name for name, own in splits_of.items() if len(own) > 1),
        "shortcuts": find_shortcuts(corpus),
    }


def warnings(findings: Findings) -> list[str]:
    """What may make a score misleading."""
    lines = []
    for shortcut in (shortcut for shortcut in findings["shortcuts"] if shortcut["alarm"]):
        lines.append(
            f"Shortcut: {shortcut['cue']} alone guesses the label with a balanced accuracy of "
            f"{shortcut['balanced_accuracy']:.2f}, where chance is {_chance(findings):.2f}. "
            "A model may learn that in place of the music."
        )
    if leaks := _leaks(findings):
        scored = {
            t for p in leaks for t, s in zip(p["tracks"], p["splits"], strict=True) if s != "train"
        }
        lines.append(
            f"Leak: {len(scored)} of the validation and test tracks have a near-duplicate in "
            "another split, so scores may be too high."
        )
    if groups := findings["groups_across_splits"]:
        lines.append(
            f"Leak: the given split cuts through {len(groups)} of the groups, such as {groups[0]}. "
            "--split none makes one that does not."
        )
    small = [
        row["class"]
        for row in findings["classes"]
        if min(row["tracks"]["validation"], row["tracks"]["test"]) < FEWEST_SCORED_TRACKS
    ]
    if small:
        lines.append(
            f"Too small to score, with under {FEWEST_SCORED_TRACKS} validation or test tracks: "
            f"{', '.join(small)}."
        )
    return lines


def sections(findings: Findings) -> list[Section]:
    found = [_classes(findings), _duplicates(findings), _shortcuts(findings)]
    if skipped := findings["skipped"]:
        rows = [["file", "reason"], *map(list, skipped.items())]
        found.append(
            Section("Left out", [f"Files or rows that can't be used: {len(skipped):,}."], rows)
        )
    return found


def _chance(findings: Findings) -> float:
    return 1 / len(findings["classes"])


def _leaks(findings: Findings) -> list[dict[str, Any]]:
    return [pair for pair in findings["near_duplicates"] if len(set(pair["splits"])) > 1]


def _classes(findings: Findings) -> Section:
    rows = [["class", *SPLITS, "bars: least, median, most", "median bpm", "tracks by metre"]]
    for row in findings["classes"]:
        metres = [f"{metre}: {count}" for metre, count in row["metres"].items()]
        rows.append(
            [
                row["class"],
                *map(str, row["tracks"].values()),
                ", ".join(f"{bars:.0f}" for bars in row["bars"].values()),
                f"{row['median_bpm']:.0f}",
                ", ".join(metres[:4] + ["..."] * (len(metres) > 4)),
            ]
        )
    music = "drums" if findings["instrument"] == "drums" else "pitched music"
    summary = f"{findings['tracks']:,} tracks of {music} in {len(rows) - 1} classes."
    return Section("Classes", [summary, *findings["remarks"]], rows)


def _duplicates(findings: Findings) -> Section:
    pairs, leaks = findings["near_duplicates"], _leaks(findings)
    clashes = sum(len(set(pair["labels"])) > 1 for pair in pairs)
    counts = (
        f"Pairs: {len(pairs):,}. Across splits: {len(leaks):,}. With different labels: {clashes:,}."
    )
    shown = (leaks or pairs)[:LISTED]
    rows = [
        [
            *(f"{t} ({s})" for t, s in zip(p["tracks"], p["splits"], strict=True)),
            f"{p['similarity']:.2f}",
        ]
        for p in shown
    ]
    header = ["closest across splits" if leaks else "closest", "and", "similarity"]
    return Section(
        "Near-duplicates", [counts if pairs else "None."], [header, *rows] if rows else []
    )


def _shortcuts(findings: Findings) -> Section:
    rows = [["from this alone", "balanced accuracy", "verdict"]]
    for shortcut in findings["shortcuts"]:
        exposed = f": gives away {', '.join(shortcut['gives_away'])}" * bool(shortcut["gives_away"])
        verdict = f"SHORTCUT{exposed}" if shortcut["alarm"] else "no alarm"
        rows.append([shortcut["cue"], f"{shortcut['balanced_accuracy']:.2f}", verdict])
    chance = f"How well the label can be guessed. Chance is {_chance(findings):.2f}."
    return Section("Shortcuts", [chance], rows)
