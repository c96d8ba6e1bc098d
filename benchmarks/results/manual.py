"""Writing the tables and the sweeps' pictures into the manual."""

import re
from pathlib import Path

import matplotlib

from benchmarks.results.tables import TABLES, summary
from tune.report import panels
from tune.report.exports import markdown
from tune.report.figures import sweep_panels
from tune.report.lettering import Key

ROOT = Path(__file__).parents[2]
PAGES = (ROOT / "README.md", ROOT / "docs" / "results.md")
SWEEPS = ("parameter_efficiency", "sample_efficiency")
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_tables(page: str) -> str:
    """Each marked place filled with the table that it names."""

    def filled(place: re.Match[str]) -> str:
        table = re.sub(r"-{4,}", "---", re.sub(r" {2,}", " ", markdown(TABLES[place[2]]())))
        return f"{place[1]}\n{table}\n\n{place[3]}"

    return _TABLE.sub(filled, page)


def write_manual() -> None:
    for page in PAGES:
        page.write_text(with_tables(page.read_text("utf-8")), "utf-8")
    for name in SWEEPS:
        with matplotlib.rc_context(panels.STYLE):
            pictures = list(map(panels.as_png, sweep_panels(summary(name).results, Key())))
        (ROOT / "docs" / "images" / f"{name}.png").write_bytes(panels.joined(pictures))
