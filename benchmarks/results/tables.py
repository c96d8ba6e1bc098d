"""Each table of the manual's results, from the studies' summaries."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from pandas import DataFrame

from benchmarks.results.accuracy_tables import ACCURACY_TABLES
from benchmarks.results.summaries import PAIRED_METRICS, PUBLISHED, load_summary
from tune.definition.study_files import load_study
from tune.report import tables as report
from tune.report.tables import UNCONVERGED, difference_text, score_text
from tune.scoring.metrics import METRICS
from tune.scoring.results import ModelResult, TrainedResult

summary = cache(load_summary)

# Test F1 in Table 1 of Géré, Audebert and Rigaux (ISMIR 2024), by Transformer and by LSTM.
PAPERS_TABLE = {
    "lrt_tbpe": (0.660, 0.596),
    "lrt": (0.556, 0.603),
    "roll50": (0.545, 0.618),
    "roll30": (0.486, 0.663),
    "note_tuple": (0.492, 0.568),
    "midi_like": (0.576, 0.565),
    "remi": (0.517, 0.475),
    "structured": (0.598, 0.599),
    "tsd": (0.486, 0.487),
}
PAPERS_TREES = "0.660 ± 0.019"
# Each is a study and one of its models.
SHIPPED = ("drums_best", "beat_grid conv")
BOOSTED = ("drums_best", "boosted trees")
PAPERS_MODEL = ("paper_model", "lrt_tbpe transformer")
SEARCHED = ("lrt_transformer", "lrt_tbpe transformer")
FIRST_TRIAL = ("trees_ablation", "three members")
ONE_MEMBER = ("drums_ablation", "one member")
DRUM_MODELS = {
    "the shipped recipe": SHIPPED,
    "boosted trees on named statistics": BOOSTED,
    "the drum paper's tree Transformer": PAPERS_MODEL,
}


def _scores(model: ModelResult, metrics: Sequence[str]) -> dict[str, str]:
    return {METRICS[name].heading: score_text(model.scores.get(name)) for name in metrics}


def _minus(one: tuple[str, str], other: tuple[str, str], metric: str) -> str:
    first, second = (summary(study).score(model, metric) for study, model in (one, other))
    return "" if one == other else difference_text(first.minus(second))


def _mean(model: TrainedResult, metric: str, digits: int = 3) -> str:
    text = f"{model.scores[metric].mean:.{digits}f}"
    return text if model.converged else f"{text} {UNCONVERGED}"


def studies() -> DataFrame:
    return DataFrame(
        {
            "summary": f"`{name}`",
            "command": f"`{published.command}`",
            "seeds": str(summary(name).results.first.scores["test_f1"].runs),
            "trained at commit": re.sub(r"(?<=^\w{7})\w+", "", summary(name).results.commit),
            "hardware": summary(name).hardware,
        }
        for name, published in PUBLISHED.items()
    )


def headline() -> DataFrame:
    heading, metrics = "drum styles on Groove, in windows of four bars", ("cv_f1", "test_f1")
    assert summary("lrt_transformer").results.first.settings["bars"] == 4
    models = {"the shipped recipe": SHIPPED, "our tree Transformer, `lrt_transformer`": SEARCHED}
    rows = [
        {heading: title} | _scores(summary(study).model(name), metrics)
        for title, (study, name) in (models | DRUM_MODELS).items()
    ]
    as_published = {heading: "the same, as its paper reports it", "test F1": PAPERS_TREES}
    return DataFrame([*rows, as_published]).fillna("")


def drums() -> DataFrame:
    models = {title: summary(study).model(name) for title, (study, name) in DRUM_MODELS.items()}
    return DataFrame(
        {"model": title, "parameters": report.parameters_text(model)}
        | _scores(model, (*PAIRED_METRICS, "test_track_f1"))
        for title, model in models.items()
    )


def drum_differences() -> DataFrame:
    return DataFrame(
        {"the shipped recipe minus": title}
        | {METRICS[name].heading: _minus(SHIPPED, other, name) for name in PAIRED_METRICS}
        for title, other in DRUM_MODELS.items()
        if other != SHIPPED
    )


def ablation() -> DataFrame:
    changed = {
        m.name: ("drums_ablation", m.name) for m in summary("drums_ablation").results.results
    }
    rows = []
    for title, (study, name) in (
        {"the shipped recipe": SHIPPED, "one member": ONE_MEMBER} | changed
    ).items():
        model = summary(study).model(name)
        rows.append(
            {"model": title, "parameters": report.parameters_text(model)}
            | {"F1 on folds by take": score_text(model.scores["cv_f1"], with_interval=False)}
            | {"minus one member": _minus((study, name), ONE_MEMBER, "cv_f1")}
            | {"the same by drummer": _minus((study, name), ONE_MEMBER, "drummer_f1")}
            | {"minus the tree Transformer": _minus((study, name), PAPERS_MODEL, "cv_f1")}
        )
    return DataFrame(rows)


def main_study() -> DataFrame:
    return DataFrame(
        {"model": title, "parameters": report.parameters_text(summary(study).model(name))}
        | _scores(summary(study).model(name), ("cv_f1", "test_f1"))
        | {"`lrt_transformer` minus this, on the folds": _minus(SEARCHED, (study, name), "cv_f1")}
        for title, (study, name) in {
            "`lrt_transformer`": SEARCHED,
            "its first trial, trained as often": FIRST_TRIAL,
            "boosted trees on named statistics": BOOSTED,
            "`paper_transformer`": PAPERS_MODEL,
        }.items()
    )


def trials() -> DataFrame:
    return report.trial_table(summary("lrt_transformer").results)


def tree_changes() -> DataFrame:
    names = load_study("trees_ablation").titles
    models = [PAPERS_MODEL, *(("trees_ablation", name) for name in names)]
    rows = []
    for before, (study, name) in pairwise(models):
        model = summary(study).model(name)
        rows.append(
            {"change": name, "parameters": report.parameters_text(model)}
            | {"F1 on folds by take": score_text(model.scores["cv_f1"], with_interval=False)}
            | {"minus the model before": _minus((study, name), before, "cv_f1")}
        )
    return DataFrame(rows)


def drums_blend() -> DataFrame:
    results = summary("drums_blend").results
    assert results.first.members
    return DataFrame(
        {"model": model.name}
        | _scores(model, ("cv_track_f1",))
        | {
            "minus the blend": difference_text(own)
            if (own := model.minus_first.get("cv_track_f1"))
            else ""
        }
        for model in results.results
    )


def papers_table() -> DataFrame:
    cells = {(m.encoder, m.network): m for m in summary("paper_table").results.results}
    rows = []
    for encoder, published in PAPERS_TABLE.items():
        row = {"encoder": f"`{encoder}`"}
        for network, theirs in zip(("Transformer", "LSTM"), published, strict=True):
            model = cells[encoder, network.lower()]
            row[f"{network}: bars"] = str(model.settings["bars"])
            row[f"{network}: validation"] = _mean(model, "validation_f1")
            row[f"{network}: test"] = f"{model.scores['test_f1'].mean:.3f}"
            row[f"{network}: the paper's test"] = f"{theirs:.3f}"
        rows.append(row)
    return DataFrame(rows)


def claims() -> DataFrame:
    studies = (
        summary(n).results for n in ("paper_claims", "parameter_efficiency", "sample_efficiency")
    )
    return DataFrame(
        {
            "claim": claim.claim,
            "model": claim.model,
            "minus": claim.beats,
            "score": METRICS[results.chosen_by].heading,
            "difference": difference_text(claim.scores[results.chosen_by], with_verdict=False),
            "verdict": f"**{claim.verdict}**",
        }
        for results in studies
        for claim in results.claims
    )


def melody() -> DataFrame:
    results = summary("melody_best").results
    metrics = ("generator_auc", "validation_auc", "test_auc")
    [claim] = results.claims
    rows = [
        {"model": title} | _scores(summary("melody_best").model(name), metrics)
        for title, name in (("the shipped recipe", claim.model), (claim.beats, claim.beats))
    ]
    difference = {METRICS[name].heading: difference_text(claim.scores[name]) for name in metrics}
    return DataFrame([*rows, {"model": "difference"} | difference])


def melody_generators() -> DataFrame:
    table = report.source_table(summary("melody_best").results).set_index("model").iloc[:2]
    return table.T.reset_index(names="test")


def melody_resolution() -> DataFrame:
    rows: dict[str, dict[str, str]] = {}
    models = summary("melody_resolution").results.results
    for model in sorted(models, key=lambda m: (m.network, -m.settings["steps_per_second"])):
        row = rows.setdefault(model.network, {"steps per second": f"`{model.network}`"})
        test = _mean(model, "test_auc", 2)
        row[str(model.settings["steps_per_second"])] = (
            f"{model.scores['validation_auc'].mean:.2f} / {test}"
        )
    return DataFrame(list(rows.values()))


def melody_representations() -> DataFrame:
    models = summary("melody_representations").results.models
    return DataFrame(
        {"model": report.marked_name(model), "parameters": report.parameters_text(model)}
        | _scores(model, ("validation_auc", "test_auc"))
        for model in sorted(models, key=lambda model: -model.scores["validation_auc"].mean)
    )


TABLES: dict[str, Callable[[], DataFrame]] = {
    table.__name__: table
    for table in (
        *(studies, headline, drums, drum_differences, ablation, main_study, papers_table, claims),
        *(trials, tree_changes, drums_blend),
        *(melody, melody_generators, melody_resolution, melody_representations),
        *ACCURACY_TABLES,
    )
}
