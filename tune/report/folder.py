"""A report's folder. A report replaces only an earlier one of the same study and data."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

RECEIPT = ".written.json"


def write_folder(reports: Path, study: str, fingerprint: str, files: Mapping[str, bytes]) -> Path:
    """Into `STUDY`, or else `STUDY-2` and so on: the first where nothing else would be lost."""
    subject = [study, fingerprint]
    folder, number = reports / study, 1
    while (earlier := _replaceable(folder, subject, files)) is None:
        number += 1
        folder = reports / f"{study}-{number}"
    folder.mkdir(parents=True, exist_ok=True)
    for name in earlier.keys() - files.keys():
        (folder / name).unlink()
    # The receipt comes first and allows both versions, so that an interrupted report is still ours.
    digests = {name: [_digest(content), earlier.get(name)] for name, content in files.items()}
    (folder / RECEIPT).write_text(json.dumps({"subject": subject, "files": digests}))
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def _replaceable(
    folder: Path, subject: list[str], files: Mapping[str, bytes]
) -> dict[str, str] | None:
    """The digests of the earlier report's unchanged files. None if the folder is someone else's."""
    if not folder.exists():
        return {}
    try:
        receipt = json.loads((folder / RECEIPT).read_bytes())
        written = receipt["files"] if receipt["subject"] == subject else None
    except OSError, ValueError, KeyError, TypeError:
        written = {} if folder.is_dir() else None
    if written is None:
        return None
    present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    digests = {name: _digest(present[name].read_bytes()) for name in present.keys() & written}
    ours = {name: digest for name, digest in digests.items() if digest in written[name]}
    return None if (present.keys() & files.keys()) - ours.keys() else ours


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
