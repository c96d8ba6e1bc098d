"""A saved model of all of a corpus, without a study: no search, no scores and no store."""

from collections.abc import Sequence

import numpy as np

from datamodules.corpus import Corpus
from lightning_modules.models.blend import Blend
from lightning_modules.saved_model import SavedModel
from lightning_modules.settings import RunSettings
from tune.definition.schema import Study
from tune.execution.packing import Packing
from tune.execution.training import Training
from tune.planning.jobs import Job


def fit_once(corpus: Corpus, settings: Sequence[RunSettings], seed: int) -> SavedModel:
    """Several settings give a blend with equal weights."""
    training, tracks = Training(corpus, None), np.arange(len(corpus.tracks))
    jobs = (Job("final", "", "", own, seed) for own in settings)
    trained = (training.train(job, tracks, lambda share_done: None) for job in jobs)
    members = tuple(own.model for own in trained if own.model)
    packing = Packing(corpus, Study(name="fit", settings=settings[0], train_on_all=True))
    if len(members) == 1:
        return packing.saved(members[0], settings[0])
    blend = Blend(members, tuple(settings), np.full(len(members), 1 / len(members)), corpus.target)
    whole = RunSettings(model="blend", window="track", instrument=corpus.instrument)
    return packing.saved(blend, whole)
