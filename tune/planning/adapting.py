"""A study as it applies to one corpus: its instrument, the folds that it has, and a time budget."""

from dataclasses import replace

from datamodules.augmentation.programmed_loops import has_patterns
from datamodules.corpus import Corpus
from encoders.errors import InputError, UsageError
from encoders.settings import Instrument
from tune.definition.models import study_models, with_models
from tune.definition.schema import HEAT_SHARE, Study, changed
from tune.planning.additions import with_additions
from tune.planning.admission import admit
from tune.planning.cost import REFERENCE_CORES, Estimator
from tune.terminal import note

FEWEST_STEPS = 16
SHARE_IN_STEPS = 0.5  # measured: the rest goes to encoding, scoring and what the estimate misses


def wanted_instrument(study: Study) -> Instrument | None:
    """None where the study leaves it to the data."""
    return study.settings.instrument if "instrument" in study.settings.model_fields_set else None


def adapt(study: Study, corpus: Corpus, estimator: Estimator) -> tuple[Study, dict[str, float]]:
    """Also the minutes that each model would take which the budget can't judge."""
    if wanted_instrument(study) not in (None, corpus.instrument):
        raise UsageError(f"{corpus.name} has only drums; leave out the instrument of {study.name}")
    settings = study.settings.for_instrument(corpus.instrument)
    has_loops = corpus.target.is_exclusive and has_patterns(corpus.classes)
    if study.settings.generated_loops and not has_loops:
        note("There are no generated loops for these classes, so none is added to the training.")
        settings = changed(settings, {"generated_loops": 0})
    columns = study.columns.model_copy(update={"target": corpus.target.kind})
    changes = {"settings": settings, "folds": _folds(study, corpus), "columns": columns}
    study = with_additions(study.model_copy(update=changes), corpus)
    if study.is_contest:
        return admit(study, estimator)
    return _within_budget(study, estimator) if study.minutes else study, {}


def _folds(study: Study, corpus: Corpus) -> list[str]:
    if study.is_contest:
        if not corpus.folds("take"):
            raise InputError(f"{corpus.name} has too few unrelated tracks for folds; add some")
        for scheme in sorted(set(study.folds) - {"take"}):
            note(f"{study.name} chooses on folds by take, so those by {scheme} are left out.")
        return ["take"]
    for scheme in sorted({scheme for scheme in study.folds if not corpus.folds(scheme)}):
        note(f"{corpus.name} has too few {scheme}s for folds by {scheme}, so they are left out.")
    return [scheme for scheme in study.folds if corpus.folds(scheme)]


def _within_budget(study: Study, estimator: Estimator) -> Study:
    """Give every model the same time. It goes by the estimate, not the clock, to be repeatable."""
    assert study.minutes
    models = study_models(study, study.settings)
    # Seeds and folds are left out of the sum, because more of them must only extend a study.
    runs = HEAT_SHARE * len(models) + 3 * (study.finalists + 1) if study.finalists else len(models)
    seconds = 60 * REFERENCE_CORES * study.minutes * SHARE_IN_STEPS / runs
    for number, model in enumerate(models):
        if model.settings.model == "network":
            steps = max(int(seconds / estimator.step_seconds(model.settings)), FEWEST_STEPS)
            fewer = changed(model.settings, {"steps": min(steps, model.settings.steps)})
            models[number] = replace(model, settings=fewer)
    return with_models(study, models)
