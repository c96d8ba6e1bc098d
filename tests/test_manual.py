"""The manual's examples, run as they are printed."""

import re
import shlex
import shutil
from pathlib import Path

from support import NO_YARDSTICKS, results_of, run

from lightning_modules.settings import RunSettings
from tune.config import Study
from tune.study_files import load_study

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_adding_a_representation(tmp_path):
    for folder in ("configs", "datamodules", "encoders", "lightning_modules", "tune", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    new_file, registry_lines = blocks("representations.md", "python")
    (tmp_path / "encoders" / "sixteenth_grid.py").write_text(new_file)
    with (tmp_path / "encoders" / "registry.py").open("a") as registry:
        registry.write(registry_lines)

    [command] = blocks("representations.md", "sh")
    arguments = [*shlex.split(command)[2:], "--json", *NO_YARDSTICKS]
    [entry] = results_of(run(*arguments, cwd=tmp_path))["results"]
    assert entry["encoder"] == "sixteenth_grid"
    assert entry["scores"]["test_f1"]["mean"] > 0.8
    contract = run("pytest", "tests/test_contracts.py", "-k", "sixteenth_grid", cwd=tmp_path)
    assert contract.returncode == 0, contract.stdout

    edited = new_file.replace("/ MAX_VELOCITY", "/ MAX_VELOCITY / 2")
    (tmp_path / "encoders" / "sixteenth_grid.py").write_text(edited)
    assert results_of(run(*arguments, cwd=tmp_path))["results"][0]["run_ids"] != entry["run_ids"]


def test_the_study_files_are_valid(tmp_path):
    examples = blocks("studies.md", "yaml")
    assert examples
    for example in examples:
        (tmp_path / "example.yaml").write_text(example)
        assert load_study(str(tmp_path / "example.yaml")).name == "example"


def test_every_setting_is_listed_with_its_default():
    page = (ROOT / "docs" / "studies.md").read_text()
    for name, field in RunSettings.model_fields.items():
        default = "none" if field.default is None else str(field.default).lower()
        assert f"| `{name}` | {default} |" in page
    assert all(f"`{name}`" in page for name in Study.model_fields)
