"""What a study's results mean, in plain words. Every verdict is the one in its tables."""

import shlex
from collections.abc import Iterator
from itertools import islice

from datamodules.inspection.wording import warnings
from encoders.text import counted
from tune.planning.cost import REFERENCE_CORES
from tune.scoring.intervals import Difference, Summary, Verdict
from tune.scoring.metrics import METRICS, WORDS
from tune.scoring.results import CrossValidation, ModelResult, Results, TrainedResult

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
    words = ["groovetree", "predict", "--model", results.first.model, *results.predict_options]
    return shlex.join(words) + " FILE..."


def conclusion(results: Results) -> list[str]:
    metric = results.chosen_by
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
    if results.cross_validation:
        judged = {
            n: m for n, m in yardsticks.items() if m.minus_first[metric].verdict != "no verdict"
        }
        lines += [*_relations(judged, metric), *_of_contest(results, results.cross_validation)]
    else:
        lines += [*_relations(rivals, metric), *_relations(yardsticks, metric)]
    if results.trials:
        lines.append(_search(results))
    if len(results.heats) > len(rivals) + 1:
        lines.append(
            f"The rest of the {len(results.heats)} models dropped out after one short run. That "
            "favours fast learners; a larger budget, such as --set minutes=30, gives others a "
            "chance."
        )
    lines += [
        _more_data(half.minus_first[metric], f"its {METRICS[metric].heading}") for half in halves
    ]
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


def _choice(results: Results, rivals: list[TrainedResult]) -> str:
    first, metric = results.first, results.chosen_by
    heading, score = METRICS[metric].heading, first.scores[metric]
    best = max([first, *rivals], key=lambda model: model.scores[metric].mean)
    if first.members:
        members = "; ".join(f"{name} (weight {own:.2f})" for name, own in first.members.items())
        on_folds = [f"its {words} is {own.mean:.2f}" for words, own in _shown(results, "cv")]
        choice = f"Use the blend of {members}. On the folds, {' and '.join(on_folds)}."
    elif not rivals:
        choice = f"The {heading} of {first.name} is {score.mean:.2f}."
    elif best is first or results.cross_validation:
        choice = (
            f"Use {first.name}. Of the {'finalists' if results.heats else 'models'} it has the "
            f"best {heading}, {score.mean:.2f}, which is on the high side, as any winner's is."
        )
    else:  # format 1 keeps the order of the study's file
        choice = (
            f"Of the networks, {best.name} has the best {heading}, "
            f"{best.scores[metric].mean:.2f}. The rest is about the study's first model, "
            f"{first.name}, which has {score.mean:.2f}."
        )
    tests = [
        "its {} is {:.2f} (95% interval {:.2f} to {:.2f})".format(words, own.mean, *own.interval)
        for words, own in _shown(results, "test")
    ]
    if tests:
        choice += f" On the test tracks, which chose nothing, {' and '.join(tests)}."
    return choice


def _shown(results: Results, prefix: str) -> list[tuple[str, Summary]]:
    """The chosen model's main scores. A contest goes by track."""
    of_classes = ("accuracy", "track_f1") if results.cross_validation else ("f1",)
    return [
        (WORDS.get(name, name), score)
        for name in (*of_classes, "spearman", "mae", "map")
        if (score := results.first.scores.get(f"{prefix}_{name}"))
    ]


def _search(results: Results) -> str:
    first, chosen = results.trials[0], results.trials[results.chosen_trial]
    choice = ", ".join(f"{name} {value}" for name, value in chosen.choice.items())
    text = f"The search chose trial {results.chosen_trial}: {choice}."
    heading = METRICS[chosen.metric].heading
    if chosen is not first and first.state == "complete":
        text += f" Its {heading} was {chosen.score:.3f}, and the first trial's {first.score:.3f}."
    if chosen.by_fold:
        text += " Scores on the folds by take are on the high side, since those chose it."
    return text


def _of_contest(results: Results, folds: CrossValidation) -> Iterator[str]:
    best, *others = (model for model in results.results if not model.members)
    words = WORDS[results.target_class.measure]
    if others:
        score = best.scores[results.chosen_by].mean
        yield f"The best single model is {best.name}, whose {words} on the folds is {score:.2f}."
        yield from _sentences({m.name: m.minus_best_single for m in others if m.minus_best_single})
    if results.not_judged:
        yield (
            f"Not judged within the budget: {_listed(list(results.not_judged))}. They would take "
            f"{sum(results.not_judged.values()) / REFERENCE_CORES:.0f} more minutes on two cores, "
            "and the report has each one's share. Run the same command with a larger "
            "--set minutes=N to add some."
        )
    for name, change in folds.half_minus_whole.items():
        yield _more_data(change, f"the {words} of {name}")
    if folds.trained_on_all:
        yield "The saved models were trained on all tracks."


def _relations(
    models: dict[str, ModelResult] | dict[str, TrainedResult], metric: str
) -> Iterator[str]:
    return _sentences({name: model.minus_first[metric] for name, model in models.items()})


def _sentences(differences: dict[str, Difference]) -> Iterator[str]:
    for verdict, sentence in _RELATIONS.items():
        if names := [name for name, own in differences.items() if own.verdict == verdict]:
            yield sentence.format(_listed(names))


def _listed(names: list[str]) -> str:
    if len(names) > LISTED_MODELS + 1:
        names = [*names[:LISTED_MODELS], f"and {len(names) - LISTED_MODELS} more"]
    return "; ".join(names)


def _more_data(change: Difference, score: str) -> str:
    low, high = change.interval
    if change.verdict == "worse":
        verdict = "More data would probably help"
    elif change.verdict != "no verdict" and low > -SMALL_GAIN:
        verdict = "More data of the same kind would probably help little at this budget"
    else:
        verdict = "It is unclear whether more data would help"
    return (
        f"{verdict}: with half of the training tracks, {score} changes by "
        f"{change.difference:+.2f} (95% interval {low:+.2f} to {high:+.2f})."
    )
