"""A study's results as rows of text, and those rows for the terminal, Markdown, LaTeX and CSV."""

import re
from typing import Any

from datamodules.inspection.findings import warnings
from tune import plain_text
from tune.plain_text import aligned, printable

Results = dict[str, Any]
Rows = list[list[str]]  # the first is the header

HEADINGS = {
    "validation_f1": "validation F1",
    "test_f1": "test F1",
    "test_track_f1": "test F1 by track",
    "cv_f1": "F1 on folds by take",
    "drummer_f1": "F1 on folds by drummer",
    "validation_auc": "validation AUC",
    "generator_auc": "AUC on folds by generator",
    "test_auc": "test AUC",
}
LEGEND = "Mean ± deviation over seeds [95% interval over tracks]. F1 is macro F1."
UNCONVERGED = "†"
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"±": r"$\pm$", UNCONVERGED: r"$\dagger$"} | {char: f"\\{char}" for char in "&%$#_{}"}


def title(results: Results) -> str:
    return f"{results['study']} on {results['data']}"


def score_names(results: Results) -> list[str]:
    return [name for name in HEADINGS if any(name in e["scores"] for e in results["results"])]


def legend(results: Results) -> str:
    unconverged = not all(entry["converged"] for entry in results["results"])
    return LEGEND + f" {UNCONVERGED} had not converged." * unconverged


def score_rows(results: Results, intervals: tuple[str, ...] = tuple(HEADINGS)) -> Rows:
    names = score_names(results)
    rows = [["model", "bars", "parameters", *(HEADINGS[name] for name in names)]]
    for entry in results["results"] + results["baselines"]:
        rows.append(
            [
                entry["name"] + ("" if entry.get("converged", True) else f" {UNCONVERGED}"),
                str(entry["settings"]["bars"]),
                f"{entry['parameters']:,}" if "parameters" in entry else "",
                *(_score(entry["scores"].get(name), name in intervals) for name in names),
            ]
        )
    return rows


def difference_rows(results: Results) -> Rows:
    names = score_names(results)
    return [["model", *(HEADINGS[name] for name in names)]] + [
        [entry["name"], *(_difference(entry["minus_first"].get(name)) for name in names)]
        for entry in results["results"][1:] + results["baselines"]
    ]


def claim_rows(results: Results) -> Rows:
    names = score_names(results)
    return [["claim", "model", "minus", *(HEADINGS[name] for name in names)]] + [
        [c["claim"], c["model"], c["beats"], *(_difference(c["scores"].get(n)) for n in names)]
        for c in results["claims"]
    ]


def source_rows(results: Results) -> Rows:
    entries = results["results"] + results["baselines"]
    sources, seen = entries[0]["test_auc_by_source"], results["trained_sources"]
    return [["model", *(source + " (unseen)" * (source not in seen) for source in sources)]] + [
        [entry["name"], *(f"{auc:.3f}" for auc in entry["test_auc_by_source"].values())]
        for entry in entries
    ]


def trial_rows(results: Results) -> Rows:
    trials = results["trials"]
    names = list(trials[0]["choice"]) if trials else []
    return [["trial", *names, "validation F1", "outcome"]] + [
        [str(number), *(str(trial["choice"][n]) for n in names), _plain(trial), trial["state"]]
        for number, trial in enumerate(trials)
    ]


def heat_rows(results: Results) -> Rows:
    heats = sorted(results["heats"], key=lambda heat: -(heat["validation_f1"] or 0))
    rows = [[heat["name"], str(heat["steps"]), _plain(heat) or "failed"] for heat in heats]
    return [["model", "steps", "validation F1"], *rows]


def print_results(results: Results) -> None:
    print(printable(title(results)), end="\n\n")
    print(aligned(score_rows(results, intervals=("test_f1",))))
    first = results["results"][0]
    lines = ["", legend(results)]
    if results["trials"]:
        chosen = first | first["settings"]
        choice = ", ".join(f"{name} {chosen[name]}" for name in results["trials"][0]["choice"])
        lines.append(f"The search chose {choice}.")
    lines += [f"{name} failed: {reason}" for name, reason in results["failed"].items()]
    if results["recommendation"]:
        lines += ["", *results["recommendation"]]
    else:
        lines += [
            *warnings(results["findings"]),
            f"Saved model ({first['name']}): {first['model']}",
        ]
    print("\n".join(map(printable, lines)))


def as_markdown(results: Results) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\|*`<>&]|(?<![^\W_])_|(?<=\])\()", r"\\\1", printable(text))

    def table(rows: Rows) -> str:
        header, *body = ("| " + " | ".join(map(escape, row)) + " |" for row in rows)
        return "\n".join([header, "|" + "---|" * len(rows[0]), *body])

    parts = [escape(f"{title(results)}. {legend(results)}"), table(score_rows(results))]
    return "\n\n".join(parts + [table(claim_rows(results))] * bool(results["claims"])) + "\n"


def as_latex(results: Results) -> str:
    def escape(text: str) -> str:
        return "".join(_LATEX.get(char, char) for char in printable(text))

    rows = score_rows(results)
    header, *body = (" & ".join(map(escape, row)) + r" \\" for row in rows)
    return "\n".join(
        [
            r"\begin{table*}",
            rf"\caption{{{escape(f'{title(results)}. {legend(results)}')}}}",
            rf"\begin{{tabular}}{{lrr{'l' * (len(rows[0]) - 3)}}}",
            *(r"\hline", header, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            r"\end{table*}",
            "",
        ]
    )


def as_csv(results: Results) -> str:
    """Numbers in columns of their own, unrounded."""
    names, parts = score_names(results), ("mean", "std", "runs", "low", "high")
    facts = ("encoder", "network", "parameters", "data_fraction", "windows_trained", "converged")
    rows = [["model", "data", "bars", *facts, *(f"{n}_{p}" for n in names for p in parts)]]
    for entry in results["results"] + results["baselines"]:
        row = [entry["name"], results["data"], entry["settings"]["bars"], *map(entry.get, facts)]
        for score in map(entry["scores"].get, names):
            row += (
                [score["mean"], score["std"], score["runs"], *score["interval"]]
                if score
                else [""] * 5
            )
        rows.append(row)
    return plain_text.as_csv(rows)


def _plain(run: dict[str, Any]) -> str:
    return "" if run["validation_f1"] is None else f"{run['validation_f1']:.3f}"


def _score(score: dict[str, Any] | None, with_interval: bool) -> str:
    if not score:
        return ""
    low, high = score["interval"]
    deviation = f" ± {score['std']:.3f}" * (score["runs"] > 1)
    return f"{score['mean']:.3f}{deviation}" + f" [{low:.2f}, {high:.2f}]" * with_interval


def _difference(paired: dict[str, Any] | None) -> str:
    if not paired:
        return "not run"
    low, high = paired["interval"]
    verdict = f" {paired['verdict']}" if paired["verdict"] in ("better", "worse") else ""
    return f"{paired['difference']:+.3f} [{low:+.3f}, {high:+.3f}]{verdict}"
