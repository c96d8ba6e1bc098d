"""What a study finds out about its chosen model: what it needs, and which shortcuts it leans on."""

from pathlib import Path

import numpy as np

from datamodules.corpus import Corpus
from datamodules.inspection.cue_swaps import SWAPS
from encoders.errors import InputError
from lightning_modules.models.model import track_means
from lightning_modules.plugins import loaded_sources
from lightning_modules.saved_model import SavedModel
from tune.scoring.results import Results

DONORS = 4
TRACK_COUNTS, MOST_NOTES = (8, 24), 40_000


def examine_winner(results: Results, corpus: Corpus, may_use_test: bool) -> None:
    winner = SavedModel.load(Path(results.first.model))
    tracks = corpus.split("test" if may_use_test else "validation")
    for shortcut in results.findings.shortcuts:
        if shortcut.alarm:
            shortcut.leaning = leaning(winner, corpus, tracks, shortcut.cue)
    for source in loaded_sources() if winner.description.plugins else ():
        results.predict_options += ["--plugin", source]
    if winner.description.vector_width:
        results.predict_options += ["--vectors", "VECTORS"]


def leaning(model: SavedModel, corpus: Corpus, tracks: np.ndarray, cue: str) -> float | None:
    """Give tracks the cue of others: the slope of their answers on those others' labels.

    A change that only confuses the model has no slope. The labels of `tracks` are not looked at.
    """
    random, target = np.random.default_rng(0), corpus.target
    affordable = MOST_NOTES / np.mean([len(notes) for notes in corpus.notes_of(tracks)])
    tracks = random.permutation(tracks)[: int(np.clip(affordable, *TRACK_COUNTS))]
    trained = [n for n in corpus.split("train") if corpus.tracks[n].is_scored]
    donors = random.choice(trained, DONORS * len(tracks))
    pairs = zip(corpus.notes_of(tracks.repeat(DONORS)), corpus.notes_of(donors), strict=True)
    try:
        outputs = track_means(*model.predict_windows([SWAPS[cue](*pair) for pair in pairs]))
    except InputError:  # the swap has taken a track past a limit
        return None
    answers, truths = (
        own.reshape(len(tracks), DONORS, -1)
        for own in (outputs, target.truth(corpus.labels[donors]))
    )
    truths = truths - truths.mean(1, keepdims=True)
    return float((answers * truths).sum() / (truths**2).sum()) if truths.any() else None
