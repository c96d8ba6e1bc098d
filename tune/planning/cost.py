"""How long a study's jobs take, from their arithmetic. Progress corrects it as the study runs."""

import statistics

from lightning_modules.settings import RunSettings
from tune.definition.schema import combinations
from tune.planning import search
from tune.planning.plan import Plan
from tune.planning.samples import Samples

# Seconds on one core of the machine in docs/performance.md.
PER_RUN = 2.0
PER_YARDSTICK = 3.0
PER_STEP = 0.004
PER_AUGMENTED_WINDOW = 6e-5
PER_INPUT = 1.5e-9
PER_FEATURE = 9e-9
PER_PRODUCT = 2.2e-11
PER_ATTENTION_WEIGHT = 3.3e-9
PER_LSTM_UNIT = 1.2e-8
PER_LOOPED_STEP = 1.5e-4  # of a cell that has no fused kernel

SAMPLED_CHOICES = 500


class Estimator:
    def __init__(self, samples: Samples) -> None:
        self.samples = samples

    def remaining(self, plan: Plan) -> dict[str, float]:
        """The seconds of one core that each job without an outcome needs, by job key."""
        study, standing = plan.study, plan.standing
        seconds = {
            job.key: PER_YARDSTICK if job.yardstick else self.seconds(job.settings)
            for job in plan.heats + plan.scoring_jobs()
        }
        if plan.searching and study.trials:
            choices = combinations(study.search)
            sample = choices[:: -(-len(choices) // SAMPLED_CHOICES)]
            typical = statistics.fmean(self.seconds(study.trial_settings(c)) for c in sample)
            for key in map(search.trial_key, range(study.trials)):
                choice = standing.choices.get(key)
                seconds[key] = self.seconds(study.trial_settings(choice)) if choice else typical
        return {key: value for key, value in seconds.items() if key not in standing.outcomes}

    def seconds(self, settings: RunSettings) -> float:
        return PER_RUN + settings.steps * self.step_seconds(settings)

    def step_seconds(self, settings: RunSettings) -> float:
        length = self.samples.window_length(settings)
        width = settings.width
        layers = settings.layers
        per_step = PER_STEP + PER_AUGMENTED_WINDOW * settings.batch_size * settings.augments
        if settings.network == "transformer":
            products = width * (4 * width + 2 * settings.feedforward + 2 * round(length))
            layer = PER_PRODUCT * products + PER_FEATURE * width
            layer += PER_ATTENTION_WEIGHT * settings.heads * length
            per_element = layer * (layers - 0.8 * (settings.pooling == "last"))
        elif settings.network == "conv":
            per_element = (layers + 1) * width * (3 * width * PER_PRODUCT + PER_FEATURE)
        else:
            products = 8 * width * (3 * width * layers - 2 * width + 40)
            per_element = PER_PRODUCT * products + PER_LSTM_UNIT * 2 * width * layers
            per_step += PER_LOOPED_STEP * length * layers * (settings.network != "lstm")
        per_element += PER_INPUT * self.samples.step_width(settings)
        return per_step + settings.members * settings.batch_size * length * per_element
