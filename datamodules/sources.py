"""Where a study's corpus comes from: `--data`, `$GROOVETREE_DATA`, or a download."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import pooch
from filelock import FileLock

from datamodules.corpus import Corpus
from datamodules.demo_grooves import write_demo_grooves
from datamodules.groove import read_groove
from encoders.errors import InputError


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str


GROOVE = Download(
    "https://storage.googleapis.com/magentadata/datasets/groove/groove-v1.0.0-midionly.zip",
    "651cbc524ffb891be1a3e46d89dc82a1cecb09a57c748c7b45b844c4841dcc1e",
)
DEMO_CAVEAT = "The data is generated, so these scores say nothing about real drumming."


def load_corpus(data: str | None) -> Corpus:
    """Load a folder, a zip or `demo`. Generated data is used only when asked for."""
    if data == "demo":
        with tempfile.TemporaryDirectory() as folder:
            write_demo_grooves(Path(folder))
            return read_groove(Path(folder), "generated demo grooves", DEMO_CAVEAT)
    return read_groove(groove_path(data))


def groove_path(data: str | None) -> Path:
    if data := data or os.environ.get("GROOVETREE_DATA"):
        return Path(data).expanduser()
    return fetch(GROOVE, platformdirs.user_cache_path("groovetree"))


def fetch(download: Download, cache: Path) -> Path:
    """The file in the cache, downloaded first if it is missing or fails its checksum."""
    name = download.url.rsplit("/", 1)[-1]
    pooch.get_logger().setLevel("WARNING")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{name}.lock"):
            if not (cache / name).exists():
                print(f"Downloading {download.url} into {cache}", file=sys.stderr)
            return Path(pooch.retrieve(download.url, download.sha256, name, cache))
    except OSError as error:
        cause = f"{type(error).__name__}: {error.strerror}" if error.strerror else _summary(error)
    except ValueError:
        cause = "what arrived has the wrong checksum"
    raise InputError(
        f"could not download {download.url} ({cause}); get it another way and pass it with --data, "
        "or try --data demo"
    )


def _summary(error: OSError) -> str:
    response = getattr(error, "response", None)
    return "no connection" if response is None else f"HTTP {response.status_code}"
