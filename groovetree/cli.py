"""The `groovetree` command. Each subcommand imports what it needs, so that --help is quick."""

import json
import math
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from encoders.errors import InputError, UsageError
from groovetree import api
from groovetree.outputs import (
    MIDI_SUFFIXES,
    PICTURE_SUFFIXES,
    SCORE_SUFFIXES,
    check_output,
    output_file,
    writing,
)
from tune.plain_text import aligned, csv_text, printable
from tune.terminal import check_folder, collect_garbage_seldom, note, note_skipped, run_command

app = App(
    name="groovetree",
    help="Machine learning on MIDI with rhythmic trees. Studies run with `python -m tune`.",
    default_parameter=Parameter(negative=()),
)

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
AsJson = Annotated[bool, Parameter(name="--json", show_default=False)]
Flag = Annotated[bool, Parameter(show_default=False)]
Instrument = Literal["drums", "pitched", "all"]  # importing it would slow --help down


@app.command
def predict(
    *files: Path,
    model: str = "drums",
    format: Literal["table", "csv", "json"] = "table",
    plot: Path | None = None,
    overwrite: Flag = False,
    track: str | None = None,
    drum_map: str | None = None,
    keep_bars: Flag = False,
    out: Path = Path("mlruns"),
) -> int:
    """Name the class of each file: by default, the style of its drums.

    Parameters
    ----------
    files
        MIDI or MusicXML files, or folders of them.
    model
        drums, melody, the path of a saved model, or an MLflow run id.
    format
        How to print the answers.
    plot
        Draw the probabilities along the bars, into this PNG, SVG or PDF file.
    overwrite
        Replace that file even if groovetree did not write it.
    track
        The name or number of the track to read, if it is not found by itself.
    drum_map
        The drum map, by name or as a table of pitches and parts. By default it is recognised.
    keep_bars
        Take the bars as they are, even where the notes don't follow them.
    out
        The folder that a run id's study was run with.
    """
    if not files:
        raise UsageError("name the files or folders to predict")
    check_output(plot, PICTURE_SUFFIXES, files, overwrite)
    from groovetree.display.prediction_text import predictions_as

    loaded = api.load_model(model, out=out)
    predictions = api.predict(files, loaded, track=track, drum_map=drum_map, keep_bars=keep_bars)
    for prediction in predictions:
        if prediction.error:
            note(f"error: {prediction.error}")
        for remark in prediction.remarks:
            note(f"{prediction.file}: {remark}.")
        if prediction.reason:
            note(f"{prediction.file} gets no class: {prediction.reason}.")
    print(predictions_as(format, predictions, loaded.classes), flush=True)
    if notice := loaded.description.notice:
        print(printable(notice), file=sys.stdout if format == "table" else sys.stderr)
    answered = [prediction for prediction in predictions if not prediction.error]
    if plot and answered:
        from datamodules.loading.drum_map_file import interpretation_of
        from groovetree.display.prediction_plot import MOST_FILES, plot_predictions
        from groovetree.prediction import notes_for

        if len(answered) > MOST_FILES:
            note(f"The picture shows the first {MOST_FILES} files.")
        read = partial(notes_for, loaded, track=track, given=interpretation_of(drum_map, keep_bars))
        with output_file(plot) as draft:
            key = plot_predictions([(one, read(one.file)) for one in answered[:MOST_FILES]], draft)
        _note_key(key)
    return int(len(answered) < len(predictions))


@app.command
def evaluate(
    model: str,
    data: str,
    /,
    *,
    on: Literal["train", "validation", "test", "all"] | None = None,
    label: str | None = None,
    split: str | None = None,
    drum_map: str | None = None,
    keep_bars: Flag = False,
    as_json: AsJson = False,
    out: Path = Path("mlruns"),
) -> None:
    """Score a model on labelled files.

    Parameters
    ----------
    model
        drums, melody, the path of a saved model, or an MLflow run id.
    data
        A folder, zip or table, as for a study.
    on
        The tracks to score. By default the test split if the data has one, or else all; and only
        those that the model has not seen.
    label
        The table's column of labels.
    split
        The table's column that says train, validation or test.
    drum_map
        The drum map, by name or as a table of pitches and parts. By default it is recognised.
    keep_bars
        Take the bars as they are, even where the notes don't follow them.
    as_json
        Print the scores as JSON.
    out
        The folder that a run id's study was run with.
    """
    from datamodules.loading.drum_map_file import interpretation_of
    from datamodules.loading.listing import Columns
    from groovetree.display.evaluation_text import evaluation_as_text
    from groovetree.evaluation import evaluate_model

    columns, given = Columns(label=label, split=split), interpretation_of(drum_map, keep_bars)
    result = evaluate_model(api.load_model(model, out=out), data, columns, on, given)
    note_skipped(result.skipped, "--json lists them all")
    print(json.dumps(result.model_dump(), indent=1) if as_json else evaluation_as_text(result))


@app.command
def inspect(
    data: str,
    /,
    *,
    label: str | None = None,
    group: str | None = None,
    split: str | None = None,
    instrument: Instrument | None = None,
    drum_map: str | None = None,
    keep_bars: Flag = False,
    as_json: AsJson = False,
) -> None:
    """Check labelled files before a study: classes, near-duplicates and shortcuts.

    Parameters
    ----------
    data
        A folder or zip with a folder per class or a label table; or such a table.
    label
        The table's column of labels.
    group
        The column, or columns with commas between, whose groups stay in one split.
    split
        The column that says train, validation or test. `none` makes a new split.
    instrument
        Which notes to read. By default the drums, if most files have nothing else.
    drum_map
        The drum map, by name or as a table of pitches and parts. By default it is recognised.
    keep_bars
        Take the bars as they are, even where the notes don't follow them.
    as_json
        Print the findings as JSON.
    """
    from datamodules.inspection.findings import inspect_corpus
    from datamodules.inspection.wording import sections, warnings

    corpus = api.load_corpus(
        data,
        label=label,
        group=group,
        split=split,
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


@app.command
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
    track: str | None = None,
    drum_map: str | None = None,
    keep_bars: Flag = False,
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
    track
        The name or number of the track to read.
    drum_map
        The drum map, by name or as a table of pitches and parts. By default it is recognised.
    keep_bars
        Take the bars as they are, even where the notes don't follow them.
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
        _note_key(key)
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


@app.command
def features(*files: Path, instrument: Instrument | None = None, track: str | None = None) -> int:
    """Print named statistics of each file as CSV: pitch, harmony, rhythm, dynamics and more.

    Parameters
    ----------
    files
        MIDI or MusicXML files, or folders of them.
    instrument
        Which notes to read. By default all.
    track
        The name or number of the track to read.
    """
    from groovetree.statistics_table import statistics_of_each

    if not files:
        raise UsageError("name the files or folders to describe")
    status, has_header = 0, False
    for found in statistics_of_each(files, instrument, track):
        if isinstance(found, InputError):
            note(f"error: {found}")
            status = 1
            continue
        name, statistics = found
        row = [name, *("" if math.isnan(value) else value for value in statistics.values())]
        print(csv_text([row] if has_header else [["file", *statistics], row]), end="")
        has_header = True
    return status


@app.command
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
    return _print_paths(write_melodies(files, to, bars))


@app.command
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


@app.command
def report(*studies: str, out: Path = Path("mlruns")) -> int:
    """Redraw studies' reports from MLflow, without training, and print each page's path.

    Parameters
    ----------
    studies
        Study names, for their latest results, or ids of parent runs. By default, every study.
    out
        The folder that the studies were run with.
    """
    from tune.study import redraw_reports

    return _print_paths(redraw_reports(out, studies))


@app.command
def ui(
    *,
    out: Path = Path("mlruns"),
    port: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))] = 5000,
) -> None:
    """Serve MLflow's pages for the studies in a folder, to this machine only.

    Parameters
    ----------
    out
        The folder that the studies were run with.
    port
        The port on 127.0.0.1.
    """
    from tune.storage.mlflow_ui import serve
    from tune.storage.stores import Places

    serve(Places.resolve(out), port)


def _print_paths(written: Iterable[Path | InputError]) -> int:
    """Returns the exit status."""
    status = 0
    for result in written:
        if isinstance(result, InputError):
            note(f"error: {result}")
            status = 1
        else:
            print(printable(str(result)), flush=True)
    return status


def _note_key(lines: list[str]) -> None:
    if lines:
        note(f"In the picture, {'; '.join(lines)}.")


def main() -> None:
    collect_garbage_seldom()
    sys.exit(run_command(app))
