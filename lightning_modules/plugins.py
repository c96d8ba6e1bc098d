"""Users' own encoders and networks. Only the user loads one: by naming it, or by installing it."""

import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from encoders.encoder import Encoder
from encoders.errors import InputError, UsageError
from encoders.profiles.profile import PROFILES
from encoders.registry import ENCODERS

ENTRY_POINTS = "groovetree.plugins"
BUILT_IN_NETWORKS = ("transformer", "lstm", "gru", "mlstm", "conv")
ADDED: dict[str, dict[str, Any]] = {"encoder": {}, "network": {}}
_TAKEN = {"encoder": {*ENCODERS, *PROFILES}, "network": set(BUILT_IN_NETWORKS)}
_FILES: dict[str, Path] = {}
"""By module name, those that were loaded from a path."""


def adding[Class: type](what: str, name: str) -> Callable[[Class], Class]:
    """A class decorator. `what` is a key of `ADDED`."""
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise UsageError(f'name the {what} in lower case, as in @add_{what}("my_{what}")')

    def add(added: Class) -> Class:
        earlier = ADDED[what].get(name, added)
        if name in _TAKEN[what] or earlier.__module__ != added.__module__:
            raise UsageError(f"another {what} is named {name}; choose another name")
        if what == "encoder":
            if not issubclass(added, Encoder):
                raise UsageError(f"the encoder {name} must subclass encoders.encoder.Encoder")
            ENCODERS[name] = added
        ADDED[what][name] = added
        return added

    return add


def network_names() -> list[str]:
    return [*BUILT_IN_NETWORKS, *ADDED["network"]]


def is_known(what: str, name: str) -> bool:
    return name in _TAKEN[what] or name in ADDED[what]


def load_plugins(sources: Iterable[str | Path]) -> None:
    """Each is a Python file, or a module's name."""
    for source in map(str, sources):
        with _loading(source):
            if source.lower().endswith(".py") or not source.replace(".", "_").isidentifier():
                _load_file(Path(source).expanduser().resolve())
            else:
                sys.path.append(str(Path.cwd()))  # as under `python -m`
                importlib.import_module(source)
            if not any(ADDED.values()):
                raise UsageError("it adds nothing; use @groovetree.add_encoder or add_network")


@cache
def load_installed() -> None:
    from importlib.metadata import entry_points  # slow to import

    for entry in entry_points(group=ENTRY_POINTS):
        with _loading(entry.value):
            entry.load()


def loaded_sources() -> tuple[str, ...]:
    """What another process must load to have the same additions."""
    return tuple(str(_FILES.get(module, module)) for module in _modules())


def loaded_files() -> list[Path]:
    files = (getattr(sys.modules.get(module), "__file__", None) for module in _modules())
    return sorted(Path(file) for file in files if file)


def origin(what: str, name: str) -> str:
    """The plug-in's name, which is no path. Empty for what is built in."""
    if name not in ADDED[what]:
        return ""
    module = ADDED[what][name].__module__
    return _FILES[module].name if module in _FILES else module


def _modules() -> list[str]:
    return sorted({added.__module__ for own in ADDED.values() for added in own.values()})


def _load_file(path: Path) -> None:
    if not path.is_file():
        raise UsageError("no such file; give a Python file, or a module's name")
    if path in (file.resolve() for file in loaded_files()):
        return
    name = f"groovetree_plugin_{re.sub(r'\W', '_', path.stem)}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise UsageError("not a Python file; give one whose name ends in .py")
    if _FILES.setdefault(name, path) != path:
        raise UsageError(f"{_FILES[name]} is loaded under the same name; rename one")
    sys.path.append(str(path.parent))  # for the files beside it
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise UsageError(f"the plug-in {source}: {error}") from None
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = "" if frame.filename.startswith("<") else f" ({frame.filename}:{frame.lineno})"
        raise UsageError(f"the plug-in {source}: {type(error).__name__}: {error}{place}") from None
