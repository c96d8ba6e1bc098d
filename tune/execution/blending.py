"""A blend of a study's models, from what their runs have stored."""

from dataclasses import replace

import numpy as np

from datamodules.corpus import Corpus
from lightning_modules.models.blend import Blend, blended, choose_weights
from tune.definition.schema import Study
from tune.planning.jobs import HELD_OUT
from tune.scoring.predictions import Predictions
from tune.scoring.stored_runs import StoredRuns


def blend_runs(
    run_ids: dict[str, str], study: Study, corpus: Corpus, runs: StoredRuns
) -> tuple[Blend, Predictions, dict[str, float]]:
    """The blend, its predictions, and its members' weights by their names."""
    of_runs = [runs.predictions(run_id) for run_id in run_ids.values()]
    predictions, weights = cross_fit(of_runs, corpus, study.blend, study.finalists or len(run_ids))
    kept = {name: weight for name, weight in zip(run_ids, weights.tolist(), strict=True) if weight}
    members = [runs.model(run_ids[name]) for name in kept]
    blend = Blend(
        tuple(member.fitted for member in members),
        tuple(member.settings for member in members),
        weights[weights > 0],
        corpus.target,
    )
    return blend, predictions, kept


def cross_fit(
    of_runs: list[Predictions], corpus: Corpus, founders: int, most: int
) -> tuple[Predictions, np.ndarray]:
    """Each fold is predicted with members and weights that were chosen on the other folds.

    The test split is predicted with the weights from all folds, which are returned too.
    """
    target, by_track = corpus.target, [own.by_track() for own in of_runs]
    tracks, answers = by_track[0], np.array([own.outputs for own in by_track])
    fold_of = {track.name: track.folds.get("take", -1) for track in corpus.tracks}
    folds, held_out = np.array([fold_of[name] for name in tracks.track]), tracks.split == HELD_OUT
    clusters = np.unique(tracks.cluster, return_inverse=True)[1]

    def weights_from(own: np.ndarray) -> np.ndarray:
        return choose_weights(
            target, answers[:, own], tracks.label[own], clusters[own], founders, most
        )

    weights = weights_from(held_out)
    outputs = blended(target, answers, weights)
    for fold in np.unique(folds[held_out]):
        own = held_out & (folds == fold)
        outputs[own] = blended(target, answers[:, own], weights_from(held_out & ~own))
    return replace(tracks, outputs=outputs), weights
