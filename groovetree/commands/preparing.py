"""Before a study: `inspect`, `melodies` and `demo`."""

import json
from pathlib import Path
from typing import Literal

from encoders.errors import UsageError
from groovetree import api
from groovetree.commands.options import (
    AsJson,
    Count,
    DrumMap,
    Instrument,
    KeepBars,
    Label,
)
from groovetree.commands.printing import print_paths
from groovetree.outputs import (
    writing,
)
from tune.plain_text import aligned, printable
from tune.terminal import check_folder


def inspect(
    data: str,
    /,
    *,
    label: Label = None,
    group: str | None = None,
    split: str | None = None,
    target: Literal["class", "number", "tags"] | None = None,
    instrument: Instrument | None = None,
    drum_map: DrumMap = None,
    keep_bars: KeepBars = False,
    as_json: AsJson = False,
) -> None:
    """Check labelled files before a study: labels, near-duplicates and shortcuts.

    Parameters
    ----------
    data
        A folder or zip with a folder per class or a label table; or such a table.
    group
        The column, or columns with commas between, whose groups stay in one split.
    split
        The column that says train, validation or test. `none` makes a new split.
    target
        What the labels are. By default fractions are a number, and `a|b` or `a;b` are tags.
    instrument
        Which notes to read. By default the drums, if most files have nothing else.
    """
    from datamodules.inspection.findings import inspect_corpus
    from datamodules.inspection.wording import sections, warnings

    corpus = api.load_corpus(
        data,
        label=label,
        group=group,
        split=split,
        target=target,
        instrument=instrument,
        drum_map=drum_map,
        keep_bars=keep_bars,
    )
    findings = inspect_corpus(corpus)
    if as_json:
        print(json.dumps(findings.model_dump(), indent=1))
        return
    for section in sections(findings):
        print(*map(printable, [section.heading.upper(), *section.lines]), sep="\n", end="\n\n")
        if section.rows:
            print(aligned(section.rows), end="\n\n")
    print(*map(printable, warnings(findings) or ["No leak and no shortcut was found."]), sep="\n")


def melodies(*files: Path, to: Path, bars: Count = 16) -> int:
    """Turn lead sheets into melody-only MIDI files, and print each new file's path.

    Parameters
    ----------
    files
        MusicXML or MIDI files, or folders of them.
    to
        The folder to write into.
    bars
        The length of each melody. A shorter tune is refused.
    """
    from groovetree.melody_files import write_melodies

    if not files:
        raise UsageError("name the lead sheets, or their folder")
    check_folder(to, "--to")
    return print_paths(write_melodies(files, to, bars))


def demo(folder: Path, /) -> None:
    """Write generated grooves to try the other commands on, with a folder for each style.

    Parameters
    ----------
    folder
        Where they go. No other file there is replaced.
    """
    from datamodules.builtin.demo_grooves import write_demo_folders

    check_folder(folder, "demo")
    with writing(folder):
        count = write_demo_folders(folder)
    print(printable(f"{count} generated grooves are in {folder}"))
