"""A study as it applies to one corpus: its instrument, the folds that it has, and a time budget."""

from datamodules.augmentation.programmed_loops import has_patterns
from datamodules.corpus import Corpus
from encoders.errors import UsageError
from encoders.settings import Instrument
from tune.definition.models import study_models
from tune.definition.schema import HEAT_SHARE, Study, changed
from tune.planning.cost import Estimator
from tune.terminal import note

REFERENCE_CORES = 2
FEWEST_STEPS = 16
SHARE_IN_STEPS = 0.5  # measured: the rest goes to encoding, scoring and what the estimate misses


def wanted_instrument(study: Study) -> Instrument | None:
    """None where the study leaves it to the data."""
    return study.settings.instrument if "instrument" in study.settings.model_fields_set else None


def adapt(study: Study, corpus: Corpus, estimator: Estimator) -> Study:
    if wanted_instrument(study) not in (None, corpus.instrument):
        raise UsageError(f"{corpus.name} has only drums; leave out the instrument of {study.name}")
    settings = study.settings.for_instrument(corpus.instrument)
    if study.settings.generated_loops and not has_patterns(corpus.classes):
        note("There are no generated loops for these classes, so none is added to the training.")
        settings = changed(settings, {"generated_loops": 0})
    folds = [scheme for scheme in study.folds if corpus.folds(scheme)]
    for scheme in set(study.folds) - set(folds):
        note(f"{corpus.name} has too few {scheme}s for folds by {scheme}, so they are left out.")
    study = study.model_copy(update={"settings": settings, "folds": folds})
    return _within_budget(study, estimator) if study.minutes else study


def _within_budget(study: Study, estimator: Estimator) -> Study:
    """Give every model the same time. It goes by the estimate, not the clock, to be repeatable."""
    assert study.minutes
    models = study_models(study, study.settings)
    # Seeds and folds are left out of the sum, because more of them must only extend a study.
    runs = HEAT_SHARE * len(models) + 3 * (study.finalists + 1) if study.finalists else len(models)
    seconds = 60 * REFERENCE_CORES * study.minutes * SHARE_IN_STEPS / runs
    base, budgeted = study.settings.model_dump(), []
    for model in models:
        own = {
            key: value for key, value in model.settings.model_dump().items() if value != base[key]
        }
        steps = max(int(seconds / estimator.step_seconds(model.settings)), FEWEST_STEPS)
        budgeted.append(own | {"name": model.name, "steps": min(steps, model.settings.steps)})
    return study.model_copy(update={"models": budgeted, "sweep": {}})
