"""Which code trains a run, so that the results of different code never share a mean."""

import ast
import hashlib
import json
import subprocess
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path

from lightning_modules.plugins import loaded_files

ROOT = Path(__file__).parents[2]
_TRAINING = (
    *("encoders", "datamodules", "lightning_modules"),
    *(f"tune/planning/{name}.py" for name in ("plan", "contest", "search")),
    *(f"tune/execution/{name}.py" for name in ("runner", "training", "blending", "packing")),
)
# These decide the corpus, which has a fingerprint of its own, or only describe it.
_NOT_TRAINING = {"reading", "loading", "builtin", "likeness", "splitting", "inspection"}


def code_digest() -> str:
    """Of the files as they are now, which new workers will import. Comments make no difference."""
    digest = hashlib.sha256()
    for place in map(ROOT.joinpath, _TRAINING):
        files = [place] if place.is_file() else [*place.rglob("*.py"), *place.rglob("*.yaml")]
        for file in sorted(files, key=Path.as_posix):
            if file.parent.name not in _NOT_TRAINING and not file.name.startswith("."):
                text = file.read_text("utf-8")
                digest.update((_statements(text) if file.suffix == ".py" else text).encode())
    return digest.hexdigest()[:16]


def plugin_digest() -> str:
    """Of the files that define the loaded plug-ins' classes. Empty without any."""
    texts = sorted(_statements(file.read_text("utf-8", "replace")) for file in loaded_files())
    return "+" + hashlib.sha256("\n".join(texts).encode()).hexdigest()[:8] if texts else ""


@lru_cache(256)
def _statements(source: str) -> str:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a draft that nothing imports
        return source
    return "\n".join(_outline(tree))


def _outline(node: object) -> list[str]:
    """The names and values in a syntax tree. Unlike `ast.dump`, it is the same in each Python."""
    if isinstance(node, list):
        return [word for child in node for word in _outline(child)]
    if not isinstance(node, ast.AST):
        return [] if node is None else [repr(node)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return []  # a docstring
    fields = ((name, _outline(value)) for name, value in ast.iter_fields(node))
    return [
        type(node).__name__,
        *(word for name, own in fields if own for word in (name, *own)),
        ")",
    ]


def commit() -> str:
    """The checkout's, or the one that pip installed. Empty if there is none."""
    if (ROOT / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.check_output(
                command, cwd=ROOT, text=True, stderr=subprocess.DEVNULL
            ).strip()
    origin = json.loads(distribution("groovetree").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "")
