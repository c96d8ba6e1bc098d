"""The manual's tables of `compare`, from the corpora's summaries."""

from statistics import fmean

from pandas import DataFrame

from benchmarks.results.accuracy import (
    FOUNDERS,
    OTHER_MEMBERS,
    CorpusSummary,
    load_corpus_summaries,
)
from encoders.profiles import patterns
from encoders.profiles.statistics import FAMILIES
from tune.report.tables import difference_text, score_text
from tune.scoring.metrics import METRICS

# Accuracy / macro F1, the system, and its protocol. † was read in a third party's copy of a table.
RECORDS = {
    "emopia": ("0.715 / 0.688, M3 †; 0.693 / 0.682, Moonbeam M †", "this split"),
    "pianist8": ("0.946 / 0.947, Moonbeam M †; 0.892 / 0.891, CLaMP 2 †", "this split"),
    "vgmidi": (
        "0.687 / 0.645, CLaMP; 0.805, CLaMP 3 †",
        "five folds of all files; a holdout, as ABC",
    ),
    "wikimt": ("0.442 / 0.345, CLaMP", "five folds of all files, as ABC"),
}
TASKS = {
    "emopia": "4 emotions, pop piano",
    "pianist8": "8 pianists",
    "vgmidi": "4 emotions, game music",
    "asap": "9 composers",
    "wikimt": "8 genres, lead sheets",
    "tune-families": "26 tune families",
    "rwc": "6 genres, bands",
    "mikrokosmos": "3 levels of difficulty",
}
AVERAGED = tuple(TASKS)[:6]


def _public() -> dict[str, CorpusSummary]:
    found = load_corpus_summaries("default")
    return {name: found[name] for name in TASKS if name in found}


def _chosen(summary: CorpusSummary, metric: str) -> str:
    return score_text(summary.scores[summary.chosen].get(metric))


def _pair(summary: CorpusSummary, model: str) -> tuple[float, float] | None:
    scores = summary.scores.get(model)
    return (scores["cv_accuracy"].mean, scores["cv_track_f1"].mean) if scores else None


def _pair_text(pair: tuple[float, ...] | None) -> str:
    return " / ".join(f"{score:.3f}" for score in pair) if pair else "not judged"


def records() -> DataFrame:
    return DataFrame(
        {
            "corpus": f"`{name}`: {TASKS[name]}",
            "test accuracy": _chosen(summary, "test_accuracy"),
            "test F1": _chosen(summary, "test_track_f1"),
        }
        | dict(zip(("record", "its protocol"), RECORDS.get(name, ("", "")), strict=True))
        for name, summary in _public().items()
    )


def on_folds() -> DataFrame:
    rows = []
    for name, summary in (_public() | load_corpus_summaries("default")).items():
        singles = [model for model in summary.scores if model != "blend"]
        best = max(singles, key=lambda model: summary.scores[model]["cv_track_f1"].mean)
        members = "; ".join(f"{model} {weight:.2f}" for model, weight in summary.members.items())
        rows.append(
            {
                "corpus": f"`{name}`",
                "accuracy": _chosen(summary, "cv_accuracy"),
                "F1": _chosen(summary, "cv_track_f1"),
                "the saved model": members or summary.chosen,
                "the best single model": best,
                "its F1 minus the saved model's": difference_text(summary.differences.get(best))
                if best != summary.chosen
                else "",
            }
        )
    return DataFrame(rows)


def compare_times() -> DataFrame:
    headings = {"expected": "estimate, s", "study": "study, s", "first model": "first model, s"}
    return DataFrame(
        {"corpus": f"`{name}`"}
        | {heading: f"{summary.seconds[key]:.0f}" for key, heading in headings.items()}
        | {"predict, s": f"{summary.seconds['predict']:.1f}" if summary.blends else ""}
        | {"models judged": f"{len(summary.scores) - 1}"}
        | {"not judged": f"{len(summary.not_judged)}"}
        | {"commit": summary.commit[:7], "hardware": summary.hardware}
        for name, summary in (_public() | load_corpus_summaries("default")).items()
    )


def members() -> DataFrame:
    public = _public()
    rows = {
        f"{model} alone": {name: _pair(own, model) for name, own in public.items()}
        for model in (*FOUNDERS, *OTHER_MEMBERS)
    }
    for added in ("", *OTHER_MEMBERS):
        title = f"the first two and {added}" if added else "the first two"
        rows[title] = {name: own.blends.get(added) for name, own in public.items()}
    rows["**`compare`**"] = {name: _pair(own, own.chosen) for name, own in public.items()}
    table = []
    for title, pairs in rows.items():
        averaged = [pair for name in AVERAGED if (pair := pairs.get(name))]
        mean = tuple(map(fmean, zip(*averaged, strict=True)))
        table.append(
            {"model": title, "mean of the first six": _pair_text(mean * (len(averaged) == 6))}
            | {f"`{name}`": _pair_text(pair and pair[:1]) for name, pair in pairs.items()}
        )
    return DataFrame(table)


def families() -> DataFrame:
    summaries, rows = load_corpus_summaries("families"), []
    of_patterns = {family.__name__ for family in patterns.FAMILIES}
    for family in (family.__name__ for family in FAMILIES if summaries):
        row = {"family": f"`{family}`"}
        for model in FOUNDERS if family in of_patterns else FOUNDERS[:1]:
            gains = {n: s.differences[f"{model} without {family}"] for n, s in summaries.items()}
            row[model] = f"{fmean(gain.difference for gain in gains.values()):+.3f}"
            row[f"{model}: clear on"] = ", ".join(
                f"`{name}` {gain.difference:+.3f}"
                for name, gain in gains.items()
                if gain.verdict in ("better", "worse")
            )
        rows.append(row)
    return DataFrame(rows).fillna("")


def every_representation() -> DataFrame:
    summaries = load_corpus_summaries("everything")
    models = dict.fromkeys(model for summary in summaries.values() for model in summary.scores)
    return DataFrame(
        {"model": model}
        | {
            f"`{name}`": score_text(summary.scores.get(model, {}).get("cv_accuracy"))
            for name, summary in summaries.items()
        }
        for model in models
    )


def other_targets() -> DataFrame:
    rows = []
    for name, summary in load_corpus_summaries("targets").items():
        *_, yardstick = summary.scores
        for metric in (own for own in summary.scores[yardstick] if own.startswith("cv_")):
            rows.append(
                {
                    "corpus": f"`{name}`",
                    "score": METRICS[metric].measure.heading,
                    "on folds": _chosen(summary, metric),
                    "yardstick": f"{summary.scores[yardstick][metric].mean:.3f}",
                    "on the test split": _chosen(summary, metric.replace("cv_", "test_")),
                    "commit": summary.commit[:7],
                }
            )
    return DataFrame(rows)


ACCURACY_TABLES = (
    other_targets,
    records,
    on_folds,
    compare_times,
    members,
    families,
    every_representation,
)
