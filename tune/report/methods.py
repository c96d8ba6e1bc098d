"""A paragraph on how a contest's figures came about, for a paper."""

from tune.report.tables import SCORE_NAMES
from tune.scoring.intervals import RESAMPLES
from tune.scoring.results import Results, TrainedResult

_INPUTS = {
    "statistics": "named statistics",
    "patterns": "counts of melodic, harmonic, rhythmic and expressive patterns",
    "vectors": "our own vectors",
}
_OF_TARGETS = {
    "class": ("in {} classes", "log-probabilities"),
    "number": ("with a number each", "standardised values"),
    "tags": ("with {} tags", "log-odds"),
}
_MODELS = {
    "kernel": "kernel ridge regression",
    "linear": "ridge regression",
    "trees": "boosted trees",
}


def methods(results: Results) -> str:
    first, folds = results.first, results.cross_validation
    if not folds:
        return ""
    labels, terms = _OF_TARGETS[results.target]
    singles = {model.name: model for model in results.results if not model.members}
    sentences = [
        f"We used groovetree {results.groovetree} to compare {len(singles)} "
        f"{'pairs' if len(singles) > 1 else 'pair'} of a representation and a model on "
        f"{results.data}, by {folds.folds}-fold cross-validation over {folds.tracks} tracks "
        f"{labels.format(folds.classes)}.",
        "The folds were given with the data."
        if folds.are_given
        else "The folds kept groups of related tracks and near-duplicates together.",
        f"Scores are by track, over the pooled held-out folds. {SCORE_NAMES[results.target]}",
    ]
    if first.members:
        parts = [f"{_describe(singles[n])} (weight {w:.2f})" for n, w in first.members.items()]
        listed = "; and ".join(parts)
        sentences += [
            f"The final model is a weighted sum of the {terms} of {listed}.",
            "To score a fold, the members and weights were chosen on the other folds' out-of-fold "
            "predictions.",
        ]
    else:
        sentences.append(
            f"The final model is {_describe(first)}. It was chosen on these folds, so its "
            "cross-validated scores are optimistic."
        )
    if results.test_metric in first.scores:
        sentences.append(
            f"It was then fitted to all {folds.tracks} tracks and scored on {folds.test_tracks} "
            "test tracks, which had no part in any choice."
        )
    within = " within each class" if results.target_class.is_exclusive else ""
    sentences.append(
        f"Intervals are at 95%, from {RESAMPLES:,} resamples of groups{within}, and "
        "include the spread over seeds where there are several."
    )
    return " ".join(sentences)


def _describe(model: TrainedResult) -> str:
    settings, window = model.settings, model.settings["window"]
    span = "whole tracks" if window == "track" else f"windows of {settings[window]} {window}"
    if model.network in _MODELS:
        inputs = _INPUTS.get(model.encoder, f"the pooled steps of the {model.encoder} encoding")
        return f"{_MODELS[model.network]} on {inputs} of {span}"
    return (
        f"a {model.network} network of {model.parameters:,} parameters on the {model.encoder} "
        f"encoding of {span}, trained for {settings['steps']:,} steps of {settings['batch_size']}"
    )
