"""How much private memory a worker needs. The corpus is mapped from disk, so it hardly counts."""

from lightning_modules.models.row_model import MOST_ROWS
from lightning_modules.settings import RunSettings
from tune.definition.models import study_models
from tune.definition.schema import Study, combinations
from tune.planning.samples import Samples

WORKER_BYTES = 0.7e9  # the libraries, and a small model
PER_TRACK = 8e3
PER_PARAMETER = 28  # with its gradient, AdamW's moments, its average and its best value
KEPT_PER_FEATURE = 70  # of a step in a layer, for the backward pass
ROW_MODEL_BYTES, PER_ROW = 0.2e9, 6e4
SAMPLED_CHOICES = 200


def worker_bytes(study: Study, samples: Samples) -> float:
    """For the study's largest model."""
    settings = [model.settings for model in study_models(study, study.settings)]
    choices = combinations(study.landmarks) if study.trials else []
    settings += map(study.trial_settings, choices[::-1][:: len(choices) // SAMPLED_CHOICES + 1])
    largest = max(_model_bytes(own, samples) for own in settings)
    return WORKER_BYTES + PER_TRACK * len(samples.notes) + largest


def _model_bytes(settings: RunSettings, samples: Samples) -> float:
    if settings.model != "network":
        return ROW_MODEL_BYTES + PER_ROW * min(len(samples.notes), MOST_ROWS)
    steps = float(samples.padded_lengths(settings).sum(1).max())
    width, inputs = settings.width, samples.encoder(settings).spec.width
    of_a_layer = PER_PARAMETER * 12 * width**2 + KEPT_PER_FEATURE * width * steps
    return settings.members * settings.layers * of_a_layer + 12 * inputs * steps
