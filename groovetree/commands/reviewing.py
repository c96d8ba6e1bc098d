"""After a study: `report` and `ui`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from groovetree.commands.options import (
    Out,
)
from groovetree.commands.printing import print_paths


def report(*studies: str, out: Out = Path("mlruns")) -> int:
    """Redraw studies' reports from MLflow, without training, and print each page's path.

    Parameters
    ----------
    studies
        Study names, for their latest results, or ids of parent runs. By default, every study.
    """
    from tune.study import redraw_reports

    return print_paths(redraw_reports(out, studies))


def ui(
    *,
    out: Out = Path("mlruns"),
    port: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))] = 5000,
) -> None:
    """Serve MLflow's pages for the studies in a folder, to this machine only.

    Parameters
    ----------
    port
        The port on 127.0.0.1.
    """
    from tune.storage.mlflow_ui import serve
    from tune.storage.stores import Places

    serve(Places.resolve(out), port)
