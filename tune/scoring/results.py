"""A finished study's results. Their fields are the keys of `results.json` and of `--json`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from datamodules.inspection.contrasts import Contrast
from datamodules.inspection.findings import Findings
from datamodules.targets.registry import TARGETS
from datamodules.targets.target import Target, TargetKind
from tune.definition.models import SweepAxis
from tune.scoring.intervals import Difference, Summary
from tune.scoring.metrics import DECIDING, METRICS

_OF_ANY_MODEL = ("encoder", "window", "without", "tempo", "data_fraction", "fraction_of")
_OF_TRIALS = (
    *("cv_track_f1", "validation_track_f1", "validation_f1"),
    *("cv_spearman", "validation_spearman", "cv_map", "validation_map"),
)
_CLAIM_VERDICTS = {
    "better": "holds",
    "worse": "contradicted",
    "no clear difference": "not shown",
    "no verdict": "no verdict from one seed",
}


class ModelResult(BaseModel):
    name: str
    settings: dict[str, Any]
    scores: dict[str, Summary]
    minus_first: dict[str, Difference]
    run_ids: list[str]
    """Of its final runs that did not fail."""
    test_auc_by_source: dict[str, float]


class TrainedResult(ModelResult):
    series: str
    encoder: str
    network: str
    """Or the kind of model, if it is no network."""
    parameters: int
    data_fraction: float
    windows_trained: int
    """Summed over its final runs, like the seconds."""
    training_seconds: float
    passes: float | None = None
    """Over the training windows, in one run. Format 1 lacks it."""
    converged: bool | None
    """None where no learning curve tells."""
    members: dict[str, float] = {}
    """Of a blend, with their weights."""
    minus_best_single: Difference | None = None
    """In a contest's deciding score, against the best model that is no blend."""
    fold_run_ids: list[str] = []
    """Of its runs on the folds by take, where each fold has its own."""
    model: str
    """The path of its first seed's file."""

    @property
    def all_settings(self) -> dict[str, Any]:
        return {"encoder": self.encoder, "network": self.network} | self.settings

    def uses(self, setting: str) -> bool:
        """Any model has all settings, but most of them are a network's."""
        return self.settings.get("model", "network") == "network" or setting in _OF_ANY_MODEL


class ClaimResult(BaseModel):
    claim: str
    model: str
    beats: str
    scores: dict[str, Difference]
    verdict: str = ""


class _Scored(BaseModel):
    """Its score is under its metric's name, which depends on the target."""

    model_config = ConfigDict(extra="allow")

    @property
    def metric(self) -> str:
        return next((name for name in _OF_TRIALS if getattr(self, name, None) is not None), "")

    @property
    def score(self) -> float | None:
        return getattr(self, self.metric, None)


class TrialResult(_Scored):
    choice: dict[str, Any]
    state: Literal["complete", "pruned", "failed"]
    cv_track_f1: float | None = None
    """Over the folds that it ran."""
    by_fold: list[float] = []
    """The same after each of them."""
    validation_track_f1: float | None = None
    """In its place, where the data is too small for folds."""
    validation_f1: float | None = None
    """In its place, in format 1."""


class HeatResult(_Scored):
    name: str
    steps: int
    validation_f1: float | None = None


class CrossValidation(BaseModel):
    folds: int
    are_given: bool
    tracks: int
    classes: int
    test_tracks: int
    trained_on_all: bool
    half_minus_whole: dict[str, Difference] = {}
    """By a model's name, how its deciding score changes with half of the training tracks."""


class Results(BaseModel):
    version: int
    study: str
    description: str
    data: str
    data_fingerprint: str
    target: TargetKind = "class"
    caveat: str
    run_id: str
    groovetree: str = "0.1.0"
    commit: str = ""
    chosen_by: str = ""
    """The score that ranks the models and judges the claims."""
    sweep: SweepAxis | None
    results: list[TrainedResult] = Field(min_length=1)
    """The study's own choice comes first."""
    baselines: list[ModelResult]
    claims: list[ClaimResult]
    trials: list[TrialResult]
    importances: dict[str, float] = {}
    """Each searched setting's share of the differences between the trials."""
    heats: list[HeatResult]
    findings: Findings
    contrasts: list[Contrast] = []
    trained_sources: list[str]
    failed: dict[str, str]
    cross_validation: CrossValidation | None = None
    """Of a contest."""
    not_judged: dict[str, float] = {}
    """Models that the budget left out, with the minutes of one core that each would take."""
    predict_options: list[str] = []
    """What `predict` must be given with the chosen model."""
    logged_model: str = ""
    """The chosen model's address in MLflow."""
    recommendation: list[str] = []

    def model_post_init(self, _: Any) -> None:
        """Format 1 has neither of these, and they follow from the rest."""
        self.chosen_by = self.chosen_by or deciding_metric(list(self.first.scores))
        for claim in self.claims:
            difference = claim.scores.get(self.chosen_by)
            claim.verdict = _CLAIM_VERDICTS[difference.verdict] if difference else "not run"

    @property
    def first(self) -> TrainedResult:
        return self.results[0]

    @property
    def models(self) -> list[ModelResult]:
        return [*self.results, *self.baselines]

    @property
    def chosen_trial(self) -> int:
        complete = [n for n, trial in enumerate(self.trials) if trial.state == "complete"]
        return max(complete, key=lambda number: self.trials[number].score or 0)

    @property
    def trial_metric(self) -> str:
        return self.trials[self.chosen_trial].metric

    @property
    def target_class(self) -> type[Target]:
        return TARGETS[self.target]

    @property
    def test_metric(self) -> str:
        """The one that is shown first."""
        if self.target_class.is_exclusive and self.cross_validation:
            return "test_accuracy"
        return f"test_{self.target_class.measure}"

    @property
    def title(self) -> str:
        return f"{self.study} on {self.data}"

    @property
    def metrics(self) -> list[str]:
        """Those to show. A contest's models have different windows, so it goes by track."""
        scored = [name for name in METRICS if any(name in model.scores for model in self.results)]
        return [name for name in scored if not (self.cross_validation and name == "test_f1")]

    @property
    def series(self) -> dict[str, list[TrainedResult]]:
        """Each series' models, in order along the sweep's axis."""
        series: dict[str, list[TrainedResult]] = {}
        for model in sorted(self.results, key=lambda m: getattr(m, self.sweep or "parameters")):
            series.setdefault(model.series, []).append(model)
        return dict(sorted(series.items()))

    @property
    def varied_settings(self) -> list[str]:
        """Those that were searched, or that differ between the models."""
        first = self.first.all_settings
        searched = self.trials[0].choice if self.trials else {}
        return [
            name
            for name in first
            if name in searched
            or len({m.all_settings[name] for m in self.results if m.uses(name)}) > 1
        ]


def deciding_metric(available: list[str]) -> str:
    return next(name for name in DECIDING if name in available)
