"""A saved model's scores on labelled files, by the same rules as a study's."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from datamodules.corpus import SPLITS, Track
from datamodules.loading.listing import Columns
from datamodules.loading.spellings import plain_label, spelling_remarks
from datamodules.sources import load_collection
from encoders.errors import InputError, UsageError
from groovetree.prediction import predict_each
from lightning_modules.saved_model import SavedModel
from tune.plain_text import aligned, printable
from tune.scoring.intervals import Score
from tune.scoring.predictions import Predictions, class_f1

_SCORES = {"f1": "macro F1 by window", "track_f1": "macro F1 by track", "auc": "AUC by track"}


def evaluate_model(
    model: SavedModel, data: str | Path, columns: Columns, on: str | None
) -> dict[str, Any]:
    """By default on the test split, if the data names one, and not on tracks that it has seen."""
    if on not in (None, "all", *SPLITS):
        raise UsageError(f"--on is one of {', '.join(SPLITS)} and all")
    instrument = model.settings.instrument
    collection = load_collection(
        data, columns, instrument, "drums" if instrument == "drums" else "melodies"
    )
    if collection.instrument != instrument:
        raise InputError(
            f"{data} is {collection.instrument}, and the model is for {instrument} notes"
        )
    split = on or ("test" if any(track.split == "test" for track in collection.tracks) else "all")
    tracks = [track for track in collection.tracks if split in ("all", track.split)]
    was_seen = model.has_seen([track.notes for track in tracks])
    seen = {track.name for track in compress(tracks, was_seen)}
    skipped = collection.skipped | dict.fromkeys(
        () if on else sorted(seen), "the model has seen it"
    )
    predictions = _predict(model, [track for track in tracks if track.name not in skipped], skipped)
    if predictions is None:
        example = next((f" ({name}: {why})" for name, why in reversed(skipped.items())), "")
        raise InputError(
            f"{data}: no track of '{split}' can be scored{example}; see --on and --label"
        )
    by_track = predictions.by_track()
    scores = {"f1": Score.of([predictions]), "track_f1": Score.of([by_track])}
    scores |= {"auc": Score.of([predictions], as_auc=True)} if predictions.has_auc else {}
    confusion = by_track.confusion()
    return {
        "data": collection.name,
        "split": split,
        "tracks": len(by_track.track),
        "windows": len(predictions.track),
        "seen_in_training": len(seen - skipped.keys()),
        "scores": {name: score.summary() for name, score in scores.items()},
        "classes": list(model.classes),
        "class_f1": [None if np.isnan(f1) else f1 for f1 in class_f1(confusion).tolist()],
        "confusion": confusion.tolist(),
        "skipped": skipped,
        "remarks": spelling_remarks(collection.spellings),
    }


def _predict(model: SavedModel, tracks: list[Track], skipped: dict[str, str]) -> Predictions | None:
    """Adds to `skipped` the tracks that the model can't judge."""
    number_of = _class_numbers(model, {track.label for track in tracks})
    for track in tracks:
        if track.label not in number_of:
            skipped[track.name] = f"the model has no class {track.label}"
    tracks = [track for track in tracks if track.label in number_of]
    parts, answers = [], predict_each(model, [track.notes for track in tracks], None)
    for track, answer in zip(tracks, answers, strict=True):
        label = number_of[track.label]
        if answer.error:
            skipped[track.name] = answer.error.removeprefix(f"{answer.file}: ")
        else:
            first_bar = answer.window_bars[:, 0]
            split, name, labels = (np.full(len(first_bar), v) for v in ("", track.name, label))
            probabilities = answer.window_probabilities
            parts.append(Predictions(model.classes, split, name, first_bar, labels, probabilities))
    return Predictions.join(parts) if parts else None


def _class_numbers(model: SavedModel, labels: set[str]) -> dict[str, int]:
    """For the labels that spell one of the model's classes."""
    known = {plain_label(name): number for number, name in enumerate(model.classes)}
    return {label: known[plain] for label in labels if (plain := plain_label(label)) in known}


def evaluation_as_text(result: dict[str, Any]) -> str:
    title = "{data}, {split}: {tracks:,} tracks, {windows:,} windows.".format(**result)
    if seen := result["seen_in_training"]:
        title += f" The model has seen {seen:,} of these tracks, so the scores are too high."
    scores = [["score", "value", "95% interval over tracks"]] + [
        [_SCORES[name], f"{score['mean']:.3f}", "{:.3f} to {:.3f}".format(*score["interval"])]
        for name, score in result["scores"].items()
    ]
    rows = zip(result["classes"], result["confusion"], result["class_f1"], strict=True)
    confusion = [["tracks of", *(f"as {name}" for name in result["classes"]), "F1"]] + [
        [name, *map(str, counts), "" if f1 is None else f"{f1:.3f}"] for name, counts, f1 in rows
    ]
    heading = "\n".join(map(printable, [title, *result["remarks"]]))
    return "\n\n".join([heading, aligned(scores), aligned(confusion)])
