"""A study's results as tables of text."""

from collections.abc import Collection

from pandas import DataFrame

from tune.planning.jobs import FOLD_BARS
from tune.scoring.intervals import Difference, Summary
from tune.scoring.metrics import METRICS
from tune.scoring.results import ModelResult, Results, TrainedResult

UNCONVERGED = "†"
SCORE_NAMES = {
    "class": "F1 is macro F1.",
    "number": "Spearman is the rank correlation, and MAE the mean absolute error.",
    "tags": "mAP is the mean over the tags of their average precision.",
}


def legend(results: Results) -> str:
    over = "groups of tracks and seeds" if results.version > 1 else "tracks alone, as in 0.1.0"
    text = f"Mean ± deviation over seeds [95% interval over {over}]. {SCORE_NAMES[results.target]}"
    has_fixed_folds = any(METRICS[name].tracks in FOLD_BARS for name in results.metrics)
    if results.cross_validation:
        text += f" All scores are by track, and there are {results.cross_validation.folds} folds."
    elif has_fixed_folds and any(window_text(model) != "4" for model in results.results):
        text += " Folds by take or drummer always have windows of four bars."
    if all(model.converged is not False for model in results.results):
        return text
    return f"{text} {UNCONVERGED} had not converged."


def score_table(results: Results, with_intervals: Collection[str] = METRICS) -> DataFrame:
    return DataFrame(
        {
            "model": marked_name(model),
            "bars": window_text(model),
            "parameters": parameters_text(model),
        }
        | {
            METRICS[name].heading: score_text(model.scores.get(name), name in with_intervals)
            for name in results.metrics
        }
        for model in results.models
    )


def difference_table(results: Results) -> DataFrame:
    return DataFrame(
        {"model": model.name} | _differences(results, model.minus_first)
        for model in results.models[1:]
    )


def claim_table(results: Results) -> DataFrame:
    return DataFrame(
        {"claim": claim.claim, "verdict": claim.verdict, "model": claim.model, "minus": claim.beats}
        | _differences(results, claim.scores)
        for claim in results.claims
    )


def recipe_table(results: Results) -> DataFrame:
    """What differs between the models, and what a run of each got."""
    rows = []
    for model in results.results:
        runs = len(model.run_ids)
        row = {"model": model.name}
        row |= {
            name: str(model.all_settings[name]) if model.uses(name) else ""
            for name in results.varied_settings
        }
        row["windows a run"] = f"{model.windows_trained // runs:,}"
        if model.passes is not None:
            row["passes over the data"] = f"{model.passes:.1f}"
        rows.append(row | {"seconds a run": f"{model.training_seconds / runs:.1f}"})
    return DataFrame(rows)


def source_table(results: Results) -> DataFrame:
    def heading(source: str) -> str:
        return f"AUC against {source}" + ("" if source in results.trained_sources else " (unseen)")

    return DataFrame(
        {"model": model.name}
        | {heading(source): f"{auc:.3f}" for source, auc in model.test_auc_by_source.items()}
        for model in results.models
        if model.test_auc_by_source
    )


def trial_table(results: Results) -> DataFrame:
    return DataFrame(
        {"trial": str(number), "outcome": _outcome(results, number)}
        | {METRICS[results.trial_metric].heading: _plain(trial.score)}
        | {name: str(value) for name, value in trial.choice.items()}
        for number, trial in enumerate(results.trials)
    )


def _outcome(results: Results, number: int) -> str:
    trial = results.trials[number]
    if trial.state == "pruned" and trial.by_fold:
        return f"pruned after {len(trial.by_fold)} folds"
    return "chosen" if number == results.chosen_trial else trial.state


def heat_table(results: Results) -> DataFrame:
    heading = METRICS[f"validation_{results.target_class.measure}"].heading
    return DataFrame(
        {"model": heat.name, "steps": str(heat.steps), heading: _plain(heat.score)}
        for heat in sorted(results.heats, key=lambda heat: -(heat.score or 0))
    )


def not_judged_table(results: Results) -> DataFrame:
    return DataFrame(
        {"model": name, "minutes of one core": f"{minutes:.1f}"}
        for name, minutes in results.not_judged.items()
    )


def marked_name(model: ModelResult) -> str:
    is_unconverged = isinstance(model, TrainedResult) and model.converged is False
    return f"{model.name} {UNCONVERGED}" if is_unconverged else model.name


def window_text(model: ModelResult) -> str:
    """For a column of bars."""
    window = model.settings.get("window", "bars")
    if window == "notes":
        return f"{model.settings['notes']} notes"
    return "all" if window == "track" else str(model.settings["bars"])


def parameters_text(model: ModelResult) -> str:
    return f"{model.parameters:,}" if isinstance(model, TrainedResult) else ""


def score_text(score: Summary | None, with_interval: bool = True) -> str:
    if not score:
        return ""
    text = f"{score.mean:.3f} ± {score.std:.3f}" if score.runs > 1 else f"{score.mean:.3f}"
    low, high = score.interval
    return f"{text} [{low:.2f}, {high:.2f}]" if with_interval else text


def difference_text(paired: Difference | None, with_verdict: bool = True) -> str:
    if not paired:
        return "not run"
    low, high = paired.interval
    text = f"{paired.difference:+.3f} [{low:+.3f}, {high:+.3f}]"
    return f"{text} {paired.verdict}" if with_verdict else text


def _differences(results: Results, differences: dict[str, Difference]) -> dict[str, str]:
    """The score that decides comes first."""
    names = sorted(results.metrics, key=lambda name: name != results.chosen_by)
    return {METRICS[name].heading: difference_text(differences.get(name)) for name in names}


def _plain(score: float | None) -> str:
    return "failed" if score is None else f"{score:.3f}"
