"""What both commands share: results on standard output, and a mistake as one line on stderr."""

import atexit
import gc
import io
import re
import signal
import sys
import traceback
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from cyclopts import App, CycloptsError

from encoders.errors import InputError, UsageError
from tune.passwords import redact
from tune.plain_text import printable

INTERRUPTED_STATUS = 130
LISTED_FILES = 5
_FILE_SUFFIXES = re.compile(
    r"\.(midi?|mxl|(music)?xml|csv|tsv|json|ya?ml|html?|txt|md|png|svg|pdf|zip|db|safetensors)"
)


def note(text: str) -> None:
    print(printable(redact(text)), file=sys.stderr, flush=True)


def note_skipped(skipped: Mapping[str, str], where_listed: str) -> None:
    if skipped:
        note(f"Files or rows left out: {len(skipped):,} ({where_listed}).")
    for name, reason in islice(skipped.items(), LISTED_FILES):
        note(f"  {name}: {reason}")


def check_folder(path: Path, option: str) -> None:
    if not path.is_dir() and (path.exists() or _FILE_SUFFIXES.fullmatch(path.suffix.lower())):
        raise UsageError(f"{option} takes a folder, and {path} names a file")


def collect_garbage_seldom() -> None:
    """For a process of our own. Python's default doubles the time to import torch and to exit."""
    gc.set_threshold(200_000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # which would print pages about leaks
        gc.freeze()


def run_command(app: App, arguments: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write a redirected output in a code page that lacks most characters.
        sys.stdout.reconfigure(
            encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace"
        )
    status = None
    try:
        try:
            command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        except CycloptsError as error:
            raise UsageError(f"{' '.join(str(error).split())} See --help.") from None
        status = command(*bound.args, **bound.kwargs)
    except InputError as error:
        note(f"error: {error}")
        return error.exit_status
    except KeyboardInterrupt:
        note("Stopped.")
        return INTERRUPTED_STATUS
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
    except Exception:
        print(redact(traceback.format_exc()), file=sys.stderr)
        return 1
    return status or 0
