"""A saved model's scores on labelled files, by the same rules as a study's."""

from itertools import compress
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from datamodules.corpus import SPLITS, Track
from datamodules.loading.listing import Columns
from datamodules.sources import load_collection, with_vectors
from datamodules.splitting.splits import with_clusters
from datamodules.targets.scores import class_f1
from datamodules.targets.target import TargetKind
from encoders.errors import InputError, UsageError
from encoders.interpretation import AS_THEY_ARE, AUTOMATIC, Interpretation
from groovetree.prediction import predict_each
from lightning_modules.saved_model import SavedModel
from tune.scoring.intervals import Resampling, Score, Summary
from tune.scoring.metrics import MEASURES
from tune.scoring.predictions import Predictions


class Evaluation(BaseModel):
    """Its fields are the keys of `evaluate --json`."""

    data: str
    split: str
    target: TargetKind
    tracks: int
    windows: int
    seen_in_training: int
    scores: dict[str, Summary]
    classes: list[str]
    """Or the tags, or what the number is called. The next three are only for classes."""
    class_f1: list[float | None] = []
    confusion: list[list[int]] = []
    without_class: list[int] = []
    """For each class, how many of its tracks were unlike all that the model knows."""
    skipped: dict[str, str]
    remarks: list[str]


def evaluate_model(
    model: SavedModel,
    data: str | Path,
    columns: Columns,
    on: str | None,
    given: Interpretation = AUTOMATIC,
    vectors: str | Path | None = None,
) -> Evaluation:
    """By default on the test split, if the data names one, and not on tracks that it has seen."""
    if on not in (None, "all", *SPLITS):
        raise UsageError(f"--on is one of {', '.join(SPLITS)} and all")
    instrument = model.settings.instrument
    task = "drums" if instrument == "drums" else "melodies"
    interpretation = model.interpretation(given)
    columns = columns.model_copy(update={"target": model.target.kind})
    collection = load_collection(
        data, columns=columns, instrument=instrument, task=task, interpretation=interpretation
    )
    if collection.instrument != instrument:
        raise InputError(
            f"{data} is {collection.instrument}, and the model is for {instrument} notes"
        )
    split = on or ("test" if any(track.split == "test" for track in collection.tracks) else "all")
    related = with_clusters(collection.tracks, type(model.target))
    tracks = [track for track in related if split in ("all", track.split)]
    if vectors and model.description.vector_width:
        tracks = list(with_vectors(tracks, vectors))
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
    resampling = Resampling.of(predictions)
    evaluation = Evaluation(
        data=collection.name,
        split=split,
        target=model.target.kind,
        tracks=len(resampling.labels),
        windows=len(predictions.track),
        seen_in_training=len(seen - skipped.keys()),
        scores={
            measure.name: Score.of(measure, [measure.tally(predictions)], resampling).summary()
            for measure in MEASURES
            if measure.applies_to(predictions)
        },
        classes=list(model.classes),
        skipped=skipped,
        remarks=list(collection.remarks),
    )
    if model.target.is_exclusive:
        confusion, count = predictions.by_track().confusion(), len(model.classes)
        evaluation.class_f1 = [None if np.isnan(f1) else f1 for f1 in class_f1(confusion).tolist()]
        evaluation.confusion = confusion[:, :count].tolist()
        evaluation.without_class = confusion[:, count:].sum(1).tolist()
    return evaluation


def _predict(model: SavedModel, tracks: list[Track], skipped: dict[str, str]) -> Predictions | None:
    """Adds to `skipped` the tracks that the model can't judge. They are interpreted already."""
    target = model.target
    known = {label: target.knows(label) for label in {track.label for track in tracks}}
    for track in tracks:
        if known[track.label] is None:
            skipped[track.name] = f"the model has no class {track.label}"
    tracks = [track for track in tracks if track.name not in skipped]
    parts, answers = [], predict_each(model, [track.notes for track in tracks], None, AS_THEY_ARE)
    for track, answer in zip(tracks, answers, strict=True):
        if answer.error:
            skipped[track.name] = answer.error.removeprefix(f"{answer.file}: ")
            continue
        first_bar, outputs = answer.window_bars[:, 0], answer.window_probabilities
        facts = "", track.name, track.cluster, not answer.reason
        split, name, cluster, is_answered = (np.full(len(first_bar), fact) for fact in facts)
        labels = target.labels([known[track.label] or ""] * len(first_bar))
        parts.append(
            Predictions(target, split, name, cluster, first_bar, labels, outputs, is_answered)
        )
    return Predictions.join(parts) if parts else None
