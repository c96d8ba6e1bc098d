"""How long a study's jobs take, from their arithmetic. Progress corrects it as the study runs."""

import heapq
import statistics
from collections.abc import Iterable

from datamodules.splitting.folds import FOLD_COUNT
from encoders.profiles.profile import PROFILES
from lightning_modules.models.row_model import PART_ROWS, most_rows
from lightning_modules.networks.subtrees import pools_subtrees
from lightning_modules.plugins import ADDED
from lightning_modules.settings import RunSettings
from tune.definition.schema import Study, combinations
from tune.planning import search
from tune.planning.jobs import Job
from tune.planning.plan import Plan
from tune.planning.samples import Samples

REFERENCE_CORES = 2

# Seconds on one core of the machine in docs/performance.md.
TO_START, PER_READ_FILE, PER_READ_NOTE = 10.0, 1e-3, 3.5e-6
TO_REPORT, PER_REPORTED_TRACK = 4.0, 2e-3
PER_RUN, PER_NETWORK = 0.6, 0.3
PER_PROFILE = {"statistics": (3.3e-3, 2.3e-6), "patterns": (2e-3, 2.3e-6)}  # a row, and a note
PER_PROFILE["vectors"] = (1e-4, 0)
PER_POOLED_ROW, PER_POOLED_STEP, PER_POOLED_VALUE = 4e-4, 2.2e-7, 7e-9
PER_FITTED_ROW = {"kernel": 3e-4, "linear": 2e-4, "trees": 8e-4}
PER_ROW_PAIR = {"kernel": 2.5e-7, "linear": 6e-7, "trees": 0}
PER_PATTERN_NOTE = 8e-7
SCORING_SHARE = 0.5  # of the time that training on a window takes
PER_STEP = 0.004
PER_LAYER = {"conv": 0.001, "transformer": 0.004}
PER_RECURRENT_LAYER = 0.007
PER_AUGMENTED_WINDOW = 6e-5
PER_INPUT = 2e-9
PER_FEATURE = 1.15e-8
PER_POOLED_FEATURE = 1.2e-8
PER_PRODUCT = 2.8e-11
PER_ATTENTION_WEIGHT = 6e-9
PER_LSTM_UNIT = 1.6e-8
PER_LOOPED_STEP = 1.5e-4  # of a cell that has no fused kernel

SAMPLED_CHOICES = 500
SHARE_OF_FOLDS_TRIED = 0.7  # pruning saves the rest


class Estimator:
    def __init__(self, samples: Samples) -> None:
        self.samples = samples

    def remaining(self, plan: Plan) -> dict[str, float]:
        """The seconds of one core that each job without an outcome needs, by job key."""
        study, standing = plan.study, plan.standing
        seconds = {job.key: self._of_job(job, study) for job in plan.heats + plan.scoring_jobs()}
        if plan.searching and study.trials:
            choices = combinations(study.landmarks)
            sample = choices[:: -(-len(choices) // SAMPLED_CHOICES)]
            typical = statistics.fmean(self.seconds(study.trial_settings(c)) for c in sample)
            folds = max(len(plan.trial_folds) * SHARE_OF_FOLDS_TRIED, 1)
            for key in map(search.trial_key, range(study.trials)):
                choice = standing.choices.get(key)
                fit = self.seconds(study.trial_settings(choice)) if choice else typical
                seconds[key] = folds * fit
        return {key: value for key, value in seconds.items() if key not in standing.outcomes}

    def reading_seconds(self) -> float:
        notes = self.samples.notes
        return TO_START + PER_READ_FILE * len(notes) + PER_READ_NOTE * float(notes.sum())

    def closing_seconds(self) -> float:
        return TO_REPORT + PER_REPORTED_TRACK * len(self.samples.notes)

    def extra_seconds(self, first: RunSettings, study: Study) -> float:
        """Of a contest's yardstick, its blend and its run on half of the tracks."""
        return 3 * PER_RUN + self.cross_validation_seconds(first, study) / 2

    def cross_validation_seconds(self, settings: RunSettings, study: Study) -> float:
        folds = len(self.samples.corpus.folds("take"))
        fits = (folds + study.final_fits) * self._fit_seconds(settings)
        parts = folds + study.scores_test
        scoring = parts * self._scoring_seconds(settings, 1 / parts)
        return PER_RUN + self._encoding_seconds(settings) + fits + scoring

    def seconds(self, settings: RunSettings) -> float:
        """Of one run among many, which share their encoding."""
        shared = self._encoding_seconds(settings) / FOLD_COUNT
        return PER_RUN + shared + self._fit_seconds(settings) + self._scoring_seconds(settings, 0.3)

    def _of_job(self, job: Job, study: Study) -> float:
        if job.only_guesses or job.settings.model == "blend":
            return PER_RUN
        if job.folds:
            return self.cross_validation_seconds(job.settings, study)
        return self.seconds(job.settings)

    def _encoding_seconds(self, settings: RunSettings) -> float:
        samples, rows = self.samples, self.samples.scored_window_count(settings, 1)
        overlap = 1 if settings.window == "track" else rows / samples.windows_in_a_pass(settings)
        if settings.encoder in PROFILES:
            per_row, per_note = PER_PROFILE[settings.encoder]
            return per_row * rows + per_note * overlap * float(samples.notes.sum())
        encoder, steps = samples.encoder(settings), samples.steps(settings)
        seconds = encoder.seconds_per_step * steps
        if settings.model == "network":
            return seconds
        per_step = PER_POOLED_STEP + PER_POOLED_VALUE * encoder.spec.width
        return seconds + PER_POOLED_ROW * rows + per_step * overlap * steps

    def _fit_seconds(self, settings: RunSettings) -> float:
        if settings.model == "network":
            return PER_NETWORK + settings.steps * self.step_seconds(settings)
        samples, share = self.samples, 0.7 * settings.data_fraction
        rows = min(samples.scored_window_count(settings, share), most_rows(len(samples.notes)))
        pairs = rows * min(rows, PART_ROWS[settings.model])
        seconds = PER_FITTED_ROW[settings.model] * rows + PER_ROW_PAIR[settings.model] * pairs
        if settings.encoder == "patterns":
            seconds += PER_PATTERN_NOTE * share * float(samples.notes.sum())
        return seconds

    def _scoring_seconds(self, settings: RunSettings, share: float) -> float:
        if settings.model != "network":
            return 0.0
        windows = self.samples.scored_window_count(settings, share)
        return SCORING_SHARE * windows * self._window_seconds(settings)

    def step_seconds(self, settings: RunSettings) -> float:
        per_window = PER_AUGMENTED_WINDOW * settings.augments + self._window_seconds(settings)
        layers = settings.layers * PER_LAYER.get(settings.network, PER_RECURRENT_LAYER)
        return PER_STEP + settings.members * layers + settings.batch_size * per_window

    def _window_seconds(self, settings: RunSettings) -> float:
        lengths = self.samples.padded_lengths(settings)
        length, attended = float(lengths.mean()), float((lengths**2).sum() / lengths.sum())
        width = settings.width
        layers = settings.layers
        spec, pooling = self.samples.encoder(settings).spec, 0.0
        if settings.network == "transformer" and pools_subtrees(spec, settings):
            pooling = length * (PER_POOLED_FEATURE * width + PER_INPUT * spec.width)
            length = attended = min(length, settings.bars * 2 ** (settings.subtrees - 1))
        if settings.network == "transformer":
            products = width * (4 * width + 2 * settings.feedforward + 2 * round(attended))
            layer = PER_PRODUCT * products + PER_FEATURE * width
            layer += PER_ATTENTION_WEIGHT * settings.heads * attended
            per_element = layer * (layers - 0.8 * (settings.pooling == "last"))
        elif settings.network == "conv" or settings.network in ADDED["network"]:
            per_element = (layers + 1) * width * (3 * width * PER_PRODUCT + PER_FEATURE)
        else:
            products = 8 * width * (3 * width * layers - 2 * width + 40)
            per_element = PER_PRODUCT * products + PER_LSTM_UNIT * 2 * width * layers
            if settings.network != "lstm":
                per_element += PER_LOOPED_STEP * layers / settings.batch_size
        per_element += PER_INPUT * spec.width
        return settings.members * (pooling + length * per_element)


def makespan(jobs: Iterable[float], workers: int) -> float:
    """When the last job ends, if each in turn goes to the first worker that is free."""
    free_at = [0.0] * workers
    for seconds in jobs:
        heapq.heapreplace(free_at, free_at[0] + seconds)
    return max(free_at)
