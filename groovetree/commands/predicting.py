"""Using a saved model: `predict` and `evaluate`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Literal

from encoders.errors import UsageError
from groovetree import api
from groovetree.commands.options import (
    AsJson,
    DrumMap,
    Flag,
    Format,
    KeepBars,
    Label,
    Out,
    Plugins,
    Track,
    Vectors,
)
from groovetree.commands.printing import note_key
from groovetree.outputs import (
    PICTURE_SUFFIXES,
    check_output,
    output_file,
)
from tune.plain_text import printable
from tune.terminal import note, note_skipped

_IF_UNFAMILIAR = {
    "class": "gets no class",
    "tags": "gets no tags",
    "number": "has a doubtful value",
}


def predict(
    *files: Path,
    model: str = "drums",
    format: Format = "table",
    explain: Flag = False,
    plot: Path | None = None,
    overwrite: Flag = False,
    track: Track = None,
    drum_map: DrumMap = None,
    keep_bars: KeepBars = False,
    vectors: Vectors = None,
    plugin: Plugins = None,
    out: Out = Path("mlruns"),
) -> int:
    """Give each file's class, value or tags: by default, the style of its drums.

    Parameters
    ----------
    files
        MIDI or MusicXML files, or folders of them.
    model
        drums, melody, the path of a saved model, or an MLflow run id.
    explain
        Say which features and bars moved each answer.
    plot
        Draw the answers along the bars, above the notes, into this PNG, SVG or PDF file.
    overwrite
        Replace that file even if groovetree did not write it.
    """
    if not files:
        raise UsageError("name the files or folders to predict")
    check_output(plot, PICTURE_SUFFIXES, files, overwrite)
    from groovetree.display.prediction_text import predictions_as

    loaded = api.load_model(model, out=out, plugins=plugin or ())
    predictions = api.predict(
        files,
        loaded,
        track=track,
        drum_map=drum_map,
        keep_bars=keep_bars,
        vectors=vectors,
        explain=explain,
    )
    for prediction in predictions:
        if prediction.error:
            note(f"error: {prediction.error}")
        for remark in prediction.remarks:
            note(f"{prediction.file}: {remark}.")
        if prediction.reason:
            note(f"{prediction.file} {_IF_UNFAMILIAR[loaded.target.kind]}: {prediction.reason}.")
    print(predictions_as(format, predictions, loaded.target), flush=True)
    if notice := loaded.description.notice:
        print(printable(notice), file=sys.stdout if format == "table" else sys.stderr)
    answered = [prediction for prediction in predictions if not prediction.error]
    if plot and answered:
        from datamodules.loading.drum_map_file import interpretation_of
        from datamodules.loading.vector_table import VectorTable
        from groovetree.display.prediction_plot import MOST_FILES, plot_predictions
        from groovetree.prediction import notes_for

        if len(answered) > MOST_FILES:
            note(f"The picture shows the first {MOST_FILES} files.")
        given, table = (
            interpretation_of(drum_map, keep_bars),
            VectorTable(vectors) if vectors else None,
        )
        read = partial(notes_for, loaded, track=track, given=given, vectors=table)
        with output_file(plot) as draft:
            key = plot_predictions([(one, read(one.file)) for one in answered[:MOST_FILES]], draft)
        note_key(key)
    return int(len(answered) < len(predictions))


def evaluate(
    model: str,
    data: str,
    /,
    *,
    on: Literal["train", "validation", "test", "all"] | None = None,
    label: Label = None,
    split: str | None = None,
    drum_map: DrumMap = None,
    keep_bars: KeepBars = False,
    as_json: AsJson = False,
    vectors: Vectors = None,
    plugin: Plugins = None,
    out: Out = Path("mlruns"),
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
    split
        The table's column that says train, validation or test.
    """
    from datamodules.loading.drum_map_file import interpretation_of
    from datamodules.loading.listing import Columns
    from groovetree.display.evaluation_text import evaluation_as_text
    from groovetree.evaluation import evaluate_model

    columns, given = Columns(label=label, split=split), interpretation_of(drum_map, keep_bars)
    loaded = api.load_model(model, out=out, plugins=plugin or ())
    result = evaluate_model(loaded, data, columns, on, given, vectors)
    note_skipped(result.skipped, "--json lists them all")
    print(json.dumps(result.model_dump(), indent=1) if as_json else evaluation_as_text(result))
