"""Which models a contest's budget can judge. It goes by the estimate, to be repeatable."""

from dataclasses import replace

from tune.definition.models import StudyModel, study_models, with_models
from tune.definition.schema import Study, changed
from tune.planning.cost import REFERENCE_CORES, Estimator, makespan


def admit(study: Study, estimator: Estimator) -> tuple[Study, dict[str, float]]:
    """The study with the models that fit, in its own order of priority; and the rest's minutes."""
    models = [m for m in study_models(study, study.settings) if estimator.samples.suit(m.suits)]
    if not study.minutes:
        return with_models(study, models), {}
    models = [_with_a_whole_pass(model, estimator) for model in models]
    seconds = {m: estimator.cross_validation_seconds(m.settings, study) for m in models}
    budget = 60 * study.minutes - estimator.reading_seconds() - estimator.closing_seconds()
    founders = models[: max(study.blend, 1)]
    others: list[StudyModel] = []
    extras = estimator.extra_seconds(founders[0].settings, study)

    def in_running_order(chosen: list[StudyModel]) -> list[StudyModel]:
        """The longest first, so that no core waits for one at the end."""
        return founders + sorted(chosen, key=lambda model: -seconds[model])

    for model in models[len(founders) :]:
        work = [seconds[own] for own in in_running_order([*others, model])]
        if makespan([*work, extras], REFERENCE_CORES) <= budget:
            others.append(model)
    admitted = in_running_order(others)
    left = {model.name: seconds[model] / 60 for model in models if model not in admitted}
    return with_models(study, admitted), left


def _with_a_whole_pass(model: StudyModel, estimator: Estimator) -> StudyModel:
    """A network that has not seen each note about once says nothing of its representation."""
    settings = model.settings
    if settings.model != "network":
        return model
    steps = -(-estimator.samples.windows_in_a_pass(settings) // settings.batch_size)
    return replace(model, settings=changed(settings, {"steps": max(steps, settings.steps)}))
