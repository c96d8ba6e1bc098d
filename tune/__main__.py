"""`python -m tune`: run a study."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from encoders.errors import UsageError
from tune.terminal import collect_garbage_seldom, note, run_command

app = App(name="python -m tune", default_parameter=Parameter(negative=()), version_flags=())


@app.default
def tune(
    *,
    study: str | None = None,
    data: str | None = None,
    label: str | None = None,
    group: str | None = None,
    split: str | None = None,
    target: Literal["class", "number", "tags"] | None = None,
    vectors: str | None = None,
    plugin: list[str] | None = None,
    drum_map: str | None = None,
    keep_bars: Annotated[bool, Parameter(show_default=False)] = False,
    out: Path = Path("mlruns"),
    trials: int | None = None,
    seeds: int | None = None,
    steps: int | None = None,
    cv: int | None = None,
    train_on_all: Annotated[bool, Parameter(show_default=False)] = False,
    no_test: Annotated[bool, Parameter(show_default=False)] = False,
    jobs: int | None = None,
    assignments: Annotated[list[str] | None, Parameter(name="--set")] = None,
    storage: str | None = None,
    as_json: Annotated[bool, Parameter(name="--json", show_default=False)] = False,
    list_studies: Annotated[bool, Parameter(name="--list", show_default=False)] = False,
) -> None:
    """Search, train and score models on labelled MIDI. Run it again to resume or extend a study.

    Parameters
    ----------
    study
        A built-in study's name, or a YAML file.
    data
        A folder or zip with a folder per class or a label table; such a table; or `demo` for
        generated music. By default $GROOVETREE_DATA, or else Groove, downloaded once.
    label
        The table's column of labels.
    group
        The column, or columns with commas between, whose groups stay in one split.
    split
        The column that says train, validation or test. `none` makes a new split.
    target
        What the labels are. By default fractions are a number, and `a|b` or `a;b` are tags.
    vectors
        A table or .npz with your own vector for each file, which joins `compare`.
    plugin
        A Python file or module that adds encoders or networks. May be repeated.
    drum_map
        The files' drum map, by name or as a table. By default each file's is recognised.
    keep_bars
        Take every file's bars as they are, even where its notes don't follow them.
    out
        The folder for the databases, models and reports.
    trials
        Search trials. 0 trains the study's own settings.
    seeds
        Final runs of each model.
    steps
        Training steps of each run.
    cv
        Cross-validate over all files in this many folds, with no test split.
    train_on_all
        After any scoring, train the saved models on all files, the test split too.
    no_test
        Leave the test split unscored.
    jobs
        Runs at a time. By default, what cores and memory allow. 0 trains in this process.
    assignments
        KEY=VALUE changes a setting, such as bars=8. May be repeated.
    storage
        postgresql://USER@HOST/DATABASE, to share a study between machines.
    as_json
        Print the results as JSON.
    list_studies
        List the built-in studies.
    """
    # Imported here, so that --help and a mistyped option answer at once.
    from datamodules.loading.listing import Columns
    from encoders.profiles.profile import PROFILES
    from encoders.registry import ENCODERS
    from lightning_modules.plugins import load_plugins, network_names
    from tune.definition.study_files import built_in_studies, load_study

    load_plugins(plugin or ())
    if list_studies:
        for name in built_in_studies():
            print(f"{name:24}{load_study(name).description}")
        print(f"{'ENCODER_NETWORK':24}The search of lrt_lstm for any pair, such as remi_lstm.")
        print(f"\nEncoders: {', '.join(ENCODERS)}")
        print(f"Profiles: {', '.join(PROFILES)}")
        print(f"Networks: {', '.join(network_names())}")
        return
    if study is None:
        raise UsageError("name a study with --study; `python -m tune --list` shows them")
    changes: dict[str, object] = {"trials": trials, "seeds": seeds, "steps": steps, "cv": cv}
    changes |= {"train_on_all": train_on_all or None, "score_test": False if no_test else None}
    changes |= {"keep_bars": keep_bars or None, "drum_map": drum_map, "vectors": vectors}
    columns = Columns(label=label, group=group, split=split, target=target)
    loaded = load_study(study, assignments or (), changes, columns)

    from tune import study as running
    from tune.report.exports import as_text

    results, report = running.run_study(loaded, data, out, jobs, storage)
    text = json.dumps(running.as_json(results, report), indent=2) if as_json else as_text(results)
    print(text, flush=True)
    note(f"Report: {report}")
    note(f"Open the runs in MLflow: {_how_to_open(out)}")


def _how_to_open(out: Path) -> str:
    if (uri := os.environ.get("MLFLOW_TRACKING_URI", "")).startswith("http"):
        return uri
    # Under `make`, the environment's commands are not on the user's PATH.
    beside_python = Path(sys.executable).with_name("groovetree")
    shortest = min(str(beside_python), os.path.relpath(beside_python), key=len)
    command = ["groovetree" if shutil.which("groovetree") else shortest, "ui"]
    return shlex.join(command if out == Path("mlruns") else [*command, "--out", str(out)])


if __name__ == "__main__":
    collect_garbage_seldom()
    sys.exit(run_command(app))
