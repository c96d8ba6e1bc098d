"""A study's table for the terminal, Markdown, LaTeX and CSV. Users' names stay text in each."""

import re

from pandas import DataFrame

from tune.plain_text import aligned, inert, printable
from tune.report.tables import UNCONVERGED, claim_table, legend, score_table
from tune.scoring.results import Results

_CSV_FACTS = ("encoder", "network", "parameters", "data_fraction", "windows_trained", "converged")


def as_text(results: Results) -> str:
    table = score_table(results, with_intervals=[results.test_metric])
    lines = [legend(results), "", *results.recommendation]
    return "\n\n".join(
        [
            printable(results.title),
            aligned([list(table.columns), *table.to_numpy().tolist()]),
            "\n".join(map(printable, lines)),
        ]
    )


def as_markdown(results: Results) -> str:
    tables = [table for table in (score_table(results), claim_table(results)) if not table.empty]
    caption = _escape_markdown(f"{results.title}. {legend(results)}")
    return "\n\n".join([caption, *(markdown(t.map(_escape_markdown)) for t in tables)]) + "\n"


def markdown(table: DataFrame) -> str:
    return table.to_markdown(index=False, disable_numparse=True)


def as_latex(results: Results) -> str:
    table = score_table(results).map(printable)
    caption = DataFrame([printable(f"{results.title}. {legend(results)}")])
    body, caption_row = (
        own.style.format(escape="latex").hide(axis="index") for own in (table, caption)
    )
    text = body.to_latex(
        environment="table*",
        caption=caption_row.hide(axis="columns").to_string().strip(),
        column_format="lrr" + "l" * len(results.metrics),
    )
    return text.replace("±", r"$\pm$").replace(UNCONVERGED, r"$\dagger$")


def as_csv(results: Results) -> str:
    """Numbers in columns of their own, unrounded."""
    rows = []
    for model in results.models:
        row = {"model": model.name, "data": results.data, "bars": model.settings["bars"]}
        row |= {fact: getattr(model, fact, None) for fact in _CSV_FACTS}
        for name in results.metrics:
            if score := model.scores.get(name):
                parts = score.model_dump(exclude={"interval"})
                parts["low"], parts["high"] = score.interval
                row |= {f"{name}_{part}": value for part, value in parts.items()}
        rows.append({name: inert(value) for name, value in row.items()})
    return csv(DataFrame(rows, dtype=object))


def csv(table: DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\|*`<>&]|(?<![^\W_])_|(?<=\])\()", r"\\\1", printable(text))
