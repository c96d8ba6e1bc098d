"""The `groovetree` command."""

import sys

from cyclopts import App, Parameter

from groovetree.commands.describing import embed, features, similar
from groovetree.commands.parsing import parse
from groovetree.commands.predicting import evaluate, predict
from groovetree.commands.preparing import demo, inspect, melodies
from groovetree.commands.reviewing import report, ui
from tune.terminal import collect_garbage_seldom, run_command

app = App(
    name="groovetree",
    help="Machine learning on MIDI with rhythmic trees. Studies run with `python -m tune`.",
    default_parameter=Parameter(negative=()),
)
for command in (
    predict,
    evaluate,
    inspect,
    parse,
    features,
    embed,
    similar,
    melodies,
    demo,
    report,
    ui,
):
    app.command(command)


def main() -> None:
    collect_garbage_seldom()
    sys.exit(run_command(app))
