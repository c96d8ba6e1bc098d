"""A report's tables of why: what tells the labels apart, and which labels may be wrong."""

import numpy as np
from pandas import DataFrame

from datamodules.targets.scores import average_precision
from tune.planning.jobs import HELD_OUT
from tune.scoring.predictions import Predictions
from tune.scoring.results import Results
from tune.scoring.stored_runs import StoredRuns

SUSPECTS_FILE = "label_suspects.csv"
LISTED_SUSPECTS = 15


def contrast_table(results: Results) -> DataFrame:
    is_number, rows = not results.target_class.has_probabilities, []
    name, score = ("a high", "rank correlation") if is_number else ("", "AUC")
    for contrast in results.contrasts:
        heading = {name: contrast.name, f"held-out {score}": f"{contrast.held_out:.2f}"}
        signs = [(s.words, s.here, s.elsewhere, s.statistic) for s in contrast.signs]
        for cells in signs or [("nothing clear", "", "", "")]:
            rows.append(
                heading | dict(zip(("has", "here", "elsewhere", "statistic"), cells, strict=True))
            )
            heading = dict.fromkeys(heading, "")
    return DataFrame(rows)


def unseen_predictions(results: Results, runs: StoredRuns) -> Predictions:
    """By track, of the chosen model's runs that had not trained on it; those of folds if any."""
    first = results.first
    rows = Predictions.join([runs.predictions(own) for own in first.fold_run_ids + first.run_ids])
    is_held_out = rows.split == HELD_OUT
    return rows.where(is_held_out | ~np.isin(rows.track, rows.track[is_held_out])).by_track()


def suspect_table(tracks: Predictions) -> DataFrame:
    """Every track, from the label that the model doubts most."""
    target = tracks.target
    doubts = target.doubts(tracks.outputs, tracks.label)
    table = DataFrame(
        {
            "file": tracks.track,
            "label": target.texts(tracks.label),
            "taken for": target.texts(target.verdicts(tracks.outputs)),
            "doubt": doubts,
            "split": tracks.split,
        }
    )
    if not target.has_probabilities:  # as text, a negative number would look like a formula
        table = table.astype({"label": float, "taken for": float})
    return table.iloc[np.argsort(-doubts, kind="stable")]


def top_suspects(suspects: DataFrame) -> DataFrame:
    shown = suspects[suspects["label"] != suspects["taken for"]].head(LISTED_SUSPECTS)
    return shown.assign(doubt=shown["doubt"].map("{:.3f}".format))


def tag_table(tracks: Predictions) -> DataFrame:
    """Empty unless the target is tags."""
    target = tracks.target
    if target.is_exclusive or not target.has_probabilities:
        return DataFrame()
    named, everyone = target.verdicts(tracks.outputs), np.ones((1, len(tracks.track)))
    return DataFrame(
        {
            "tag": name,
            "tracks": str(int(has.sum())),
            "average precision": f"{average_precision(has, outputs, everyone)[0]:.2f}",
            "by chance": f"{has.mean():.2f}",
            "named": str(int(is_named.sum())),
            "rightly": str(int(has @ is_named)),
        }
        for name, has, outputs, is_named in zip(
            target.names, tracks.label.T, tracks.outputs.T, named.T, strict=True
        )
        if has.any()
    )
