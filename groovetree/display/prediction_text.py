"""Predictions as a table, CSV or JSON."""

import json
from collections.abc import Sequence

from groovetree.prediction import Prediction
from tune.plain_text import aligned, csv_text
from tune.scoring.predictions import NO_CLASS

MOST_COLUMNS = 8  # with more classes, a table shows only the label's probability


def predictions_as(format: str, predictions: Sequence[Prediction], classes: Sequence[str]) -> str:
    if format == "json":
        return json.dumps([prediction.as_json() for prediction in predictions], indent=1)
    if format == "csv":
        rows = [
            [p.file, p.label, *map(p.probabilities.get, classes), p.error, p.reason]
            for p in predictions
        ]
        return csv_text([["file", "label", *classes, "error", "reason"], *rows]).rstrip("\n")
    few = len(classes) <= MOST_COLUMNS
    table = [["file", "label", *(classes if few else ["probability"])]]
    for prediction in predictions:
        values = list(prediction.probabilities.values())
        if prediction.error:
            table.append([prediction.file, "(refused)"])
        else:
            shown = (f"{value:.2f}" for value in (values if few else [max(values)]))
            table.append([prediction.file, prediction.label or NO_CLASS, *shown])
    return aligned(table)
