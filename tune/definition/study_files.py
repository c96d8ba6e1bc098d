"""Finding a study by name or path, and applying the command line's changes to it."""

import difflib
import re
import reprlib
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from datamodules.loading.listing import Columns
from encoders.errors import UsageError, naming
from encoders.registry import ENCODERS
from encoders.trees.grammar import load_grammar
from encoders.trees.grammar_file import read_grammar
from lightning_modules.plugins import load_installed, network_names
from lightning_modules.settings import RunSettings
from tune.definition.models import study_models, yardsticks
from tune.definition.schema import SHARED_SETTINGS, Study

# By path, not by import: the user's own `configs` folder must not stand in for it.
CONFIGS = Path(__file__).parents[2] / "configs"
MAX_FILE_BYTES = 2**20
MAX_EXTENDED = 8
_SUFFIXES = (".yaml", ".yml")


def built_in_studies() -> list[str]:
    return sorted(path.stem for path in CONFIGS.glob("*.yaml"))


def load_study(
    name: str,
    assignments: Sequence[str] = (),
    changes: Mapping[str, Any] | None = None,
    columns: Columns | None = None,
) -> Study:
    """`name` is built in, `ENCODER_NETWORK` or a YAML file. `assignments` are `KEY=VALUE`.

    `changes` are the same as keys and values, where None changes nothing.
    """
    load_installed()
    fields = _read(name)
    if fields.get("claims"):  # as written: an assignment may rightly take a claim's model away
        _check_claims(_validate(name, fields))
    for assignment in assignments:
        _assign(fields, *_split(assignment))
    if columns:
        _section(fields, "columns").update(columns.model_dump(exclude_none=True))
    for key, value in (changes or {}).items():
        if value is not None:
            _assign(fields, key, value)
    if fields.get("search") and "trials" not in fields:
        raise UsageError(f"{name}: a search needs a number of trials; add `trials`, or --trials")
    _embed_grammar(fields)
    return _validate(name, fields)


def load_settings(changes: Mapping[str, Any]) -> RunSettings:
    """The default settings with these changes, checked as a study's are."""
    load_installed()
    fields = {"name": "settings", "settings": dict(changes)}
    _embed_grammar(fields)
    return _validate("settings", fields).settings


def _embed_grammar(fields: dict[str, Any]) -> None:
    settings = _section(fields, "settings")
    if path := settings.get("grammar"):
        settings["grammar"] = read_grammar(Path(str(path)).expanduser())
        load_grammar(settings["grammar"])


def _validate(name: str, fields: dict[str, Any]) -> Study:
    try:
        return Study.model_validate(fields)
    except ValidationError as error:
        raise UsageError(f"{name}: {_explain(error)}") from None


def _check_claims(study: Study) -> None:
    models = study_models(study, study.settings)
    names = [model.name for model in [*models, *yardsticks(study, models)]]
    for name in (name for claim in study.claims for name in (claim.model, claim.beats)):
        if name not in names:
            raise UsageError(
                f"{study.name}: a claim names '{name}', which is not one of its models; "
                f"{_suggest(name, names)}write it as the results table does"
            )


def _read(name: str, depth: int = 0) -> dict[str, Any]:
    path = Path(name).expanduser()
    if path.suffix.lower() not in _SUFFIXES:
        known = built_in_studies()
        pairs = {"_".join(pair): pair for pair in product(ENCODERS, network_names())}
        if name.lower() not in known and name.lower() in pairs:
            encoder, network = pairs[name.lower()]
            fields = _read("lrt_lstm")
            if network == "transformer":
                fields["settings"] = _read("paper_transformer")["settings"]
            _assign(fields, "encoder", encoder)
            _assign(fields, "network", network)
            return fields | {"name": name.lower(), "description": f"{encoder} with a {network}."}
        if name.lower() not in known:
            raise UsageError(
                f"no study is named '{name}'; {_suggest(name, known)}`python -m tune --list` shows "
                "them all, and a .yaml file works too"
            )
        path = CONFIGS / f"{name.lower()}.yaml"
    with naming(name):
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise UsageError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            fields = _parse(path.read_bytes())
        except OSError as error:
            raise UsageError(f"{error.strerror}; give the path of a study file") from None
        if not isinstance(fields, dict):
            raise UsageError("a study file holds `name: value` lines; see docs/studies.md")
    if isinstance(settings := fields.get("settings"), dict) and settings.get("grammar"):
        settings["grammar"] = path.parent / Path(str(settings["grammar"])).expanduser()
    if isinstance(fields.get("vectors"), str) and fields["vectors"]:
        fields["vectors"] = str(path.parent / Path(fields["vectors"]).expanduser())
    with naming(name):
        return {"name": path.stem} | _extended(fields, path.parent, depth)


def _extended(fields: dict[str, Any], folder: Path, depth: int) -> dict[str, Any]:
    """With all that it, or any of its models, takes from the study that it extends."""

    def read_base(name: object) -> dict[str, Any]:
        if depth >= MAX_EXTENDED:
            raise UsageError("its studies extend each other in a circle; remove one `extend`")
        is_file = str(name).lower().endswith(_SUFFIXES)
        return _read(str(folder / Path(str(name)).expanduser() if is_file else name), depth + 1)

    base = read_base(fields["extend"]) if fields.get("extend") else {}
    for key in ("name", "description"):
        base.pop(key, None)
    trials, settings = base.get("trials"), _section(fields, "settings")
    for key, value in settings.items():
        if key in RunSettings.model_fields:  # as with --set, it is no longer searched or swept
            _assign(base, key, value)
    if "search" in fields and trials is not None:
        base["trials"] = trials
    if settings.keys() & {"encoder", "network"} or fields.keys() & {"models", "sweep"}:
        base.pop("claims", None)  # they name models that are gone
        base.pop("tries_plugins", None)
    fields = base | fields | {"settings": _section(base, "settings") | settings}

    models = fields.get("models")
    for changes in models if isinstance(models, list) else []:
        if isinstance(changes, dict) and (name := changes.pop("extend", None)):
            for key, value in _section(read_base(name), "settings").items():
                if key in SHARED_SETTINGS and fields["settings"].get(key) != value:
                    raise UsageError(
                        f"a model extends {name}, whose {key} has to be the same for all models; "
                        f"add `{key}: {value}` under `settings:`"
                    )
                if key not in SHARED_SETTINGS and key not in _section(fields, "sweep"):
                    changes.setdefault(key, value)
    return fields


class _Loader(yaml.SafeLoader):
    """Plain YAML lets the second of two equal keys win in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise UsageError(f"line {key.start_mark.line + 1} repeats {key.value}; keep one")
            seen.add(key.value if isinstance(key, yaml.ScalarNode) else None)
        return super().construct_mapping(node, deep)


def _whole_number(loader: _Loader, node: yaml.ScalarNode) -> int | str:
    """MidiTok writes a span of beats as `0_4`, which YAML would read as 4."""
    is_span = re.fullmatch(r"\d\d?_\d\d?", node.value)
    return node.value if is_span else loader.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _whole_number)


def _parse(text: bytes | str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"line {line} is not valid YAML ({error.problem}); correct it") from None
    except yaml.YAMLError, ValueError, RecursionError:
        raise UsageError("not valid YAML; save it as UTF-8 text") from None


def _split(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    with naming(f"--set {assignment}"):
        if not equals or not value.strip():
            raise UsageError("write it as KEY=VALUE, such as bars=8")
        return key.strip().lower().replace("-", "_").removeprefix("settings."), _parse(value)


def _assign(fields: dict[str, Any], key: str, value: Any) -> None:
    section, dot, setting = key.partition(".")
    if dot and section == "miditok":
        _assign(fields, section, _section(_section(fields, "settings"), section) | {setting: value})
    elif dot:
        _section(fields, section)[setting] = value
        if section == "sweep":
            _remove_from_models(fields, setting)
    elif key == "extend":
        raise UsageError("extend belongs in a study file; name the other study with --study")
    elif key == "target":
        _section(fields, "columns")[key] = value
    elif key in Study.model_fields:
        fields[key] = value
    else:
        _section(fields, "settings")[key] = value
        # A value that the user fixes is no longer searched, swept or set per model.
        _remove_from_models(fields, key)
        _section(fields, "sweep").pop(key, None)
        search = _section(fields, "search")
        if search.pop(key, None) and not search:
            fields["trials"] = 0
        if key in ("encoder", "network", "model"):
            fields.pop("tries_plugins", None)
        if key == "steps":
            fields.pop("trial_steps", None)
            fields.pop("minutes", None)


def _remove_from_models(fields: dict[str, Any], setting: str) -> None:
    models = fields.get("models")
    for changes in models if isinstance(models, list) else []:
        if isinstance(changes, dict):
            changes.pop(setting, None)


def _section(fields: dict[str, Any], name: str) -> dict[str, Any]:
    section = fields.setdefault(name, {})
    if not isinstance(section, dict):
        raise UsageError(f"{name} does not hold `name: value` lines; see docs/studies.md")
    return section


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = [str(part) for part in problem["loc"]]
    place = place[1:] if place[:1] == ["settings"] and place[1:] else place
    if place[:1] == ["models"]:
        return "`models` is a list of changed settings, such as [{encoder: remi, bars: [2, 4]}]"
    if place[:1] == ["search"] and place[2:] and problem["type"] != "value_error":
        return f"search.{place[1]} is a list such as [1, 2], or a range such as {{low: 1, high: 4}}"
    if problem["type"] == "extra_forbidden":
        name = place[-1]
        if name in RunSettings.model_fields:
            return f"{name} is in the wrong place; move it under `settings:`"
        if name in Study.model_fields:
            return f"{name} is in the wrong place; move it to the top level"
        known = [*RunSettings.model_fields, *Study.model_fields]
        return f"no setting is named '{name}'; {_suggest(name, known)}docs/studies.md lists them"
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not place:
        return message
    return f"{'.'.join(place[:2])} can't be {reprlib.repr(problem['input'])}: {message}"


def _suggest(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, 1)
    return f"did you mean {close[0]}? " if close else ""
