"""One file's trees, quantised notes and score: `parse`."""

import json
from functools import partial
from pathlib import Path
from typing import Literal

from groovetree import api
from groovetree.commands.options import (
    Count,
    DrumMap,
    Flag,
    Instrument,
    KeepBars,
    Track,
)
from groovetree.commands.printing import note_key
from groovetree.outputs import (
    MIDI_SUFFIXES,
    PICTURE_SUFFIXES,
    SCORE_SUFFIXES,
    check_output,
    output_file,
)
from tune.terminal import note


def parse(
    file: Path,
    /,
    *,
    format: Literal["text", "json"] = "text",
    plot: Path | None = None,
    midi: Path | None = None,
    musicxml: Path | None = None,
    overwrite: Flag = False,
    first_bar: Count | None = None,
    timing_weight: float | None = None,
    grammar: Path | None = None,
    instrument: Instrument | None = None,
    track: Track = None,
    drum_map: DrumMap = None,
    keep_bars: KeepBars = False,
) -> None:
    """Show the rhythmic tree of each bar.

    Parameters
    ----------
    file
        A MIDI or MusicXML file.
    format
        How to print the trees.
    plot
        Draw eight bars' trees above their notes, into this PNG, SVG or PDF file.
    midi
        Write the quantised notes to this file.
    musicxml
        Write a score to this file: the simplest reading, unless a weight or a grammar is given.
    overwrite
        Replace those files even if groovetree did not write them.
    first_bar
        Where the picture starts. By default, at the first note.
    timing_weight
        The cost of moving a note by one beat. Raise it from 30 for input that is quantised.
    grammar
        A grammar file to use in place of the built-in one.
    instrument
        Which notes to read. By default the drums, if there are any.
    """
    from datamodules.loading.drum_map_file import interpretation_of
    from encoders.midi import write_midi
    from groovetree.display.tree_text import trees_as_json, trees_as_text
    from groovetree.inputs import interpreted

    check_output(plot, PICTURE_SUFFIXES, [file], overwrite)
    check_output(midi, MIDI_SUFFIXES, [file], overwrite)
    check_output(musicxml, SCORE_SUFFIXES, [file], overwrite)
    given = interpretation_of(drum_map, keep_bars)
    notes = interpreted(file, given, instrument, track)
    trees_of = partial(api.parse, timing_weight=timing_weight, grammar=grammar)
    trees = trees_of(notes)
    for remark in notes.remarks:
        note(f"{file}: {remark}.")
    if notes.bars_are == "arbitrary":
        note(f"{file}: no beats can be found, so its bars are only stretches of time.")
    if notes.tempo.assumed:
        note(f"{file} states no tempo, so {notes.tempo.bpm[0]:g} bpm is assumed.")
    if plot:
        from groovetree.display.tree_plot import plot_trees

        with output_file(plot) as draft:
            key = plot_trees(notes, trees, draft, file.name, first_bar)
        note_key(key)
    if midi:
        # It goes back to the plug-in that it came from, so it keeps its pitches.
        own = given.in_real_bars(api.read(file, instrument=instrument, track=track))
        with output_file(midi) as draft:
            write_midi(trees_of(own).quantise(own), draft)
    if musicxml:
        score = api.to_musicxml(
            notes,
            title=file.stem,
            timing_weight=timing_weight,
            grammar=grammar,
            drum_map="general_midi",  # these notes are interpreted already
            keep_bars=True,
        )
        with output_file(musicxml) as draft:
            draft.write_text(score, "utf-8")
    print(
        json.dumps(trees_as_json(notes, trees)) if format == "json" else trees_as_text(notes, trees)
    )
