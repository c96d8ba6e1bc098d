"""Running the studies that the manual quotes."""

from collections.abc import Iterable
from pathlib import Path

from benchmarks.results.summaries import PUBLISHED, save_summary
from encoders.errors import UsageError
from tune.definition.study_files import load_study
from tune.scoring.stored_runs import StoredRuns
from tune.storage.stores import Places, Stores
from tune.study import run_study


def record(names: Iterable[str], groove: str | None, melodies: str | None, out: Path) -> None:
    """Like any study, it goes on where it was stopped."""
    for name in names:
        if name not in PUBLISHED:
            raise UsageError(f"the manual quotes no '{name}'; use all, or {', '.join(PUBLISHED)}")
        published = PUBLISHED[name]
        study = load_study(published.study, published.changes)
        results, _ = run_study(study, melodies if published.melodies else groove, out)
        save_summary(name, results, StoredRuns(Stores(Places.resolve(out))))
