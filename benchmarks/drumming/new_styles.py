"""What the drum recipe says of a style that it was not trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import torch

from datamodules.augmentation.programmed_loops import generated_loops, loop_patterns
from datamodules.builtin.groove import OTHER
from datamodules.corpus import Track
from datamodules.sources import load_corpus
from groovetree.prediction import predict_each
from tune.definition.study_files import load_study
from tune.execution.packing import Packing
from tune.execution.training import Training
from tune.planning.jobs import Job

LEFT_OUT = ("hiphop", "reggae", "afrobeat", "neworleans")
SURE = 0.6


def left_out_styles(data: str | None, beats: Sequence[Track]) -> Iterator[str]:
    """Each is left out of both the tracks and the generated loops, and then all of it predicted."""
    torch.set_num_threads(1)
    study, whole = load_study("drums_best"), load_corpus(data, other_styles=True)
    job = Job("final", "", "", study.settings, 0)
    for style in LEFT_OUT:
        own = {track.name: track.notes for track in beats if track.label == style}
        corpus = replace(whole, tracks=tuple(t for t in whole.tracks if t.name not in own))
        feels = [feel for feel in loop_patterns()[OTHER] if feel["name"] != style]
        with patch.dict(loop_patterns(), {OTHER: feels}):
            generated_loops.cache_clear()
            trained = Training(corpus, None).train(job, corpus.split("train"), lambda _: None)
            trained.set_temperature(study.settings.least_temperature)
            assert trained.model
            model = Packing(corpus, study).saved(trained.model, job.settings)
        generated_loops.cache_clear()
        answers = list(predict_each(model, own.values(), None))
        others = np.array([answer.label in (OTHER, None) for answer in answers])
        unsure = np.array([max(answer.probabilities.values()) <= SURE for answer in answers])
        yield (
            f"{style} left out: of {len(answers)} tracks, {others.sum()} get other or none, and "
            f"{(unsure & ~others).sum()} more no class above {SURE}"
        )
