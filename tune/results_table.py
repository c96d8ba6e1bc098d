"""A study's results as a table for the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tune.terminal import printable

HEADINGS = {
    "validation_f1": "validation F1",
    "test_f1": "test F1",
    "test_track_f1": "test F1 by track",
}


def print_results(results: dict[str, Any]) -> None:
    print(
        printable(f"{results['study']} on {results['data']}: macro F1, mean ± deviation of seeds")
    )
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("model", "bars", "size", "parameters", "seeds", *HEADINGS.values()):
        table.add_column(heading, justify="left" if heading == "model" else "right")
    for entry in results["results"]:
        settings, scores = entry["settings"], entry["scores"]
        cells = [
            f"{entry['encoder']} {entry['network']}",
            settings["bars"],
            f"{settings['layers']} x {settings['width']}",
            f"{entry['parameters']:,}",
            scores["test_f1"]["runs"],
            *(_score(scores[name]) for name in HEADINGS),
        ]
        table.add_row(*(Text(str(cell)) for cell in cells))
    Console(width=240).print(table)
    print(printable(f"Saved model: {results['results'][0]['model']}"))


def _score(score: dict[str, float]) -> str:
    return f"{score['mean']:.3f}" + (f" ± {score['std']:.3f}" if score["runs"] > 1 else "")
