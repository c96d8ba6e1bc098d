"""The options that several subcommands have."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Flag = Annotated[bool, Parameter(show_default=False)]
AsJson = Annotated[Flag, Parameter(name="--json", help="Print the result as JSON.")]
Format = Annotated[Literal["table", "csv", "json"], Parameter(help="How to print the answers.")]
Instrument = Literal["drums", "pitched", "all"]  # importing it would slow --help down
AnyInstrument = Annotated[Instrument | None, Parameter(help="Which notes to read. By default all.")]
Track = Annotated[str | None, Parameter(help="The name or number of the track to read.")]
DrumMap = Annotated[
    str | None,
    Parameter(help="The drum map, by name or as a table. By default it is recognised."),
]
KeepBars = Annotated[
    Flag, Parameter(help="Take the bars as they are, even where the notes don't follow them.")
]
Label = Annotated[str | None, Parameter(help="The table's column of labels.")]
Out = Annotated[Path, Parameter(help="The folder that the studies were run with.")]
Plugins = Annotated[
    list[str] | None,
    Parameter(help="A Python file or module with the model's encoder or network. May be repeated."),
]
Vectors = Annotated[
    Path | None, Parameter(help="A table or .npz with each file's vector, if the model reads them.")
]
VectorModel = Annotated[
    str | None,
    Parameter(
        help="A shipped or saved model, or an MLflow run id. By default, untrained patterns."
    ),
]
