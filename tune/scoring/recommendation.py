"""What a study's results mean, in plain words. Every verdict is the one in its tables."""

import shlex
from collections.abc import Iterator
from itertools import islice

from datamodules.inspection.wording import warnings
from encoders.text import counted
from tune.scoring.intervals import Verdict
from tune.scoring.metrics import METRICS
from tune.scoring.results import ModelResult, NetworkResult, Results

SMALL_GAIN = 0.03
LISTED_MODELS = 4
HOW_TO_USE = "To use it: "

# By the verdict on the other model.
_RELATIONS: dict[Verdict, str] = {
    "worse": "It is clearly better than {}.",
    "no clear difference": "This data can't tell it apart from {}.",
    "better": "It is clearly worse than {}.",
    "no verdict": "One seed gives no verdict against {}; add --seeds 3.",
}


def recommend(results: Results) -> list[str]:
    return [*conclusion(results), *warnings(results.findings), HOW_TO_USE + command(results)]


def command(results: Results) -> str:
    return shlex.join(["groovetree", "predict", "--model", results.first.model]) + " FILE..."


def conclusion(results: Results) -> list[str]:
    first, metric = results.first, results.chosen_by
    others = [model for model in results.results[1:] if metric in model.minus_first]
    raced = {heat.name for heat in results.heats}
    halves = [model for model in others if raced and model.name not in raced]
    rivals = {model.name: model for model in others if model not in halves}
    yardsticks = {
        f"the {model.name} ({model.scores[metric].mean:.2f})": model
        for model in results.baselines
        if metric in model.minus_first
    }
    lines = [_choice(results, list(rivals.values()))]
    if results.trials:
        choice = ", ".join(
            f"{name} {first.all_settings[name]}" for name in results.trials[0].choice
        )
        lines.append(f"The search chose {choice}.")
    lines += [*_relations(rivals, metric), *_relations(yardsticks, metric)]
    if len(results.heats) > len(rivals) + 1:
        lines.append(
            f"The rest of the {len(results.heats)} models dropped out after one short run. That "
            "favours fast learners; a larger budget, such as --set minutes=30, gives others a "
            "chance."
        )
    lines += [_more_data(half, metric) for half in halves]
    lines += [f"{c.claim} ({c.model} against {c.beats}): {c.verdict}." for c in results.claims]
    lines += [
        f"{name} failed: {why}." for name, why in islice(results.failed.items(), LISTED_MODELS)
    ]
    if results.failed:
        lines.append(
            f"In all, {counted(len(results.failed), 'run')} failed. A seed with a failed run "
            "counts as 0 in that score. A model or a score for which no seed ended is left out."
        )
    return lines


def _choice(results: Results, rivals: list[NetworkResult]) -> str:
    first, metric = results.first, results.chosen_by
    heading, score, test = METRICS[metric].heading, first.scores[metric], first.scores["test_f1"]
    best = max([first, *rivals], key=lambda model: model.scores[metric].mean)
    if not rivals:
        choice = f"The {heading} of {first.name} is {score.mean:.2f}."
    elif best is first:
        choice = (
            f"Use {first.name}. Of the {'finalists' if results.heats else 'networks'} it has the "
            f"best {heading}, {score.mean:.2f}, which is on the high side, as any winner's is."
        )
    else:  # format 1 keeps the order of the study's file
        choice = (
            f"Of the networks, {best.name} has the best {heading}, "
            f"{best.scores[metric].mean:.2f}. The rest is about the study's first model, "
            f"{first.name}, which has {score.mean:.2f}."
        )
    low, high = test.interval
    return (
        f"{choice} On the test tracks, which chose nothing, its F1 is {test.mean:.2f} "
        f"(95% interval {low:.2f} to {high:.2f})."
    )


def _relations(
    models: dict[str, ModelResult] | dict[str, NetworkResult], metric: str
) -> Iterator[str]:
    for verdict, sentence in _RELATIONS.items():
        names = [name for name, m in models.items() if m.minus_first[metric].verdict == verdict]
        if len(names) > LISTED_MODELS + 1:
            names[LISTED_MODELS:] = [f"and {len(names) - LISTED_MODELS} more"]
        if names:
            yield sentence.format("; ".join(names))


def _more_data(half: NetworkResult, metric: str) -> str:
    change = half.minus_first[metric]
    low, high = change.interval
    if change.verdict == "worse":
        verdict = "More data would probably help"
    elif change.verdict != "no verdict" and low > -SMALL_GAIN:
        verdict = "More data of the same kind would probably help little at this budget"
    else:
        verdict = "It is unclear whether more data would help"
    return (
        f"{verdict}: with half of the training tracks, its {METRICS[metric].heading} changes by "
        f"{change.difference:+.2f} (95% interval {low:+.2f} to {high:+.2f})."
    )
