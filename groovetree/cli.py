"""The `groovetree` command. Each subcommand imports what it needs, so that --help is quick."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from encoders.errors import InputError, UsageError, naming
from tune.terminal import note, run_command

app = App(
    name="groovetree",
    help="Machine learning on MIDI with rhythmic trees. Studies run with `python -m tune`.",
    default_parameter=Parameter(negative=()),
)


@app.command
def parse(
    file: Path,
    /,
    *,
    format: Literal["text", "json"] = "text",
    plot: Path | None = None,
    midi: Path | None = None,
    first_bar: Annotated[int, Parameter(validator=validators.Number(gte=1))] | None = None,
    timing_weight: Annotated[float, Parameter(validator=validators.Number(gt=0, lte=1e6))] = 30,
) -> None:
    """Show the rhythmic tree of each bar of a 4/4 drum track.

    Parameters
    ----------
    file
        A MIDI file.
    format
        How to print the trees.
    plot
        Draw eight bars' trees above their hits, into this PNG, SVG or PDF file.
    midi
        Write the quantised track to this file.
    first_bar
        Where the picture starts. By default, at the first hit.
    timing_weight
        The cost of moving a hit by one beat. Raise it for input that is already quantised.
    """
    from encoders import parser
    from encoders.midi import read_midi, write_midi
    from groovetree.tree_text import trees_as_json, trees_as_text

    notes = read_midi(file)
    for output in (plot, midi):
        if output and output.exists() and output.samefile(file):
            raise UsageError(f"{output} is the input, which would be lost; name another file")
    with naming(file):
        trees = parser.parse(notes, timing_weight)
    if notes.tempo.assumed:
        note(f"{file} states no tempo, so {notes.tempo.bpm[0]:g} bpm is assumed.")
    try:
        if plot:
            from groovetree.tree_plot import plot_trees

            plot_trees(notes, trees, plot, file.name, first_bar)
        if midi:
            write_midi(trees.quantise(notes), midi)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; name a file you can write") from None
    print(
        json.dumps(trees_as_json(notes, trees)) if format == "json" else trees_as_text(notes, trees)
    )


@app.command
def report(*studies: str, out: Path = Path("mlruns")) -> None:
    """Redraw studies' reports from MLflow, without training, and print each page's path.

    Parameters
    ----------
    studies
        Study names, for their latest results, or ids of parent runs. By default, every study.
    out
        The folder that the studies were run with.
    """
    from tune.report.stored import stored_results
    from tune.report.writer import write_report
    from tune.stores import Places, Stores, store_errors

    stores = Stores(Places.resolve(out))
    with store_errors():
        for results in stored_results(stores, studies):
            print(write_report(results, stores))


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
    from tune.mlflow_ui import serve
    from tune.stores import Places

    serve(Places.resolve(out), port)


def main() -> None:
    sys.exit(run_command(app))
