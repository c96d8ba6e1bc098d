"""Predictions as a table, CSV or JSON."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from datamodules.targets.tags import Tags
from datamodules.targets.target import Target
from groovetree.prediction import Prediction
from tune.plain_text import aligned, csv_text, printable
from tune.scoring.predictions import NO_CLASS

if TYPE_CHECKING:
    from groovetree.explaining.explanation import Feature, Stretch

MOST_COLUMNS = 8  # with more classes, a table shows only the label's probability


def predictions_as(format: str, predictions: Sequence[Prediction], target: Target) -> str:
    if format == "json":
        return json.dumps([prediction.as_json() for prediction in predictions], indent=1)
    if format == "csv":
        return csv_text(prediction_rows(predictions, target)).rstrip("\n")
    names = list(target.names) if target.has_probabilities else []
    few = len(names) <= MOST_COLUMNS
    table = [["file", target.answer_key, *(names if few else ["probability"])]]
    for prediction in predictions:
        values = list(prediction.probabilities.values())
        if prediction.error:
            table.append([prediction.file, "(refused)"])
        else:
            shown = (f"{value:.2f}" for value in (values if few else [max(values)]))
            table.append([prediction.file, answer_text(prediction), *shown])
    return "\n\n".join([aligned(table), *filter(None, map(_explanation_text, predictions))])


def prediction_rows(predictions: Sequence[Prediction], target: Target) -> list[list[Any]]:
    """Under their header, unrounded."""
    names = list(target.names) if target.has_probabilities else []
    rows: list[list[Any]] = [["file", target.answer_key, *names, "error", "reason"]]
    for own in predictions:
        answer = getattr(own, target.answer_key)
        cell = Tags.joined(answer) if isinstance(answer, list) else answer
        rows.append([own.file, cell, *map(own.probabilities.get, names), own.error, own.reason])
    if any(own.explanation for own in predictions):
        rows[0] += ["features", "bars"]
        for row, why in zip(rows[1:], (own.explanation for own in predictions), strict=True):
            row.append("; ".join(own.words for own in why.features) if why else None)
            row.append("; ".join(map(bars_text, why.bars)) if why else None)
    return rows


def answer_text(prediction: Prediction) -> str:
    target = prediction.target
    assert target
    if prediction.reason and target.has_probabilities:
        return NO_CLASS
    [text] = target.texts(target.verdicts(prediction.outputs[None]))
    return f"{text} (unfamiliar)" if prediction.reason else text


def bars_text(stretch: Stretch) -> str:
    first, last = stretch.first_bar, stretch.last_bar
    return f"bar {first}" if first == last else f"bars {first} to {last}"


def _explanation_text(prediction: Prediction) -> str:
    if not (why := prediction.explanation):
        return ""
    title = printable(f"{prediction.file}: {why.of} {prediction.outputs.max():.3g}")
    causes: list[tuple[str, Feature | Stretch]] = [(own.words, own) for own in why.features]
    causes += [(bars_text(own), own) for own in why.bars]
    if not causes:
        return f"{title}\nNo one feature or stretch of bars speaks for it."
    rows = [[words, f"{own.effect:+.2f}", f"{own.without:.3g}"] for words, own in causes]
    return f"{title}\n{aligned([['moved by', 'effect', 'without it'], *rows])}"
