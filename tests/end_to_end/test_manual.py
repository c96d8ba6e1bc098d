"""The manual's examples, run as they are printed."""

import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import mido
import pytest
from forked import Forked
from lead_sheets import note, score
from support import NO_YARDSTICKS, assert_refused, call, finish, results_of, run

from benchmarks.results.manual import PAGES, with_tables
from datamodules.loading.label_table import read_table
from datamodules.loading.table_listing import FILE_COLUMNS
from lightning_modules.settings import RunSettings
from tune.__main__ import app
from tune.definition.schema import Study
from tune.definition.study_files import load_study

pytestmark = pytest.mark.usefixtures("blank_pictures")
ROOT = Path(__file__).parents[2]
PACKAGES = ("configs", "datamodules", "encoders", "groovetree", "lightning_modules", "tune")
DATA_SUFFIXES = (".yaml", ".html", ".md", ".safetensors")


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )


@pytest.fixture(scope="module")
def home(tmp_path_factory, demo_folder, melody_folder, new_out):
    """A folder with the files that the examples name."""
    home = tmp_path_factory.mktemp("manual")
    assert call("groovetree", "demo", "my-midi", cwd=home).returncode == 0
    shutil.copytree(demo_folder, home / "groove")
    shutil.copy(demo_folder / "rock_0.mid", home / "beat.mid")
    shutil.copy(melody_folder / "000.mid", home / "tune.mid")
    song = mido.MidiFile(home / "beat.mid")
    song.tracks[-1].name = "Kit"
    song.save(home / "song.mid")
    new_out().rename(home / "mlruns")
    (home / "sheets").mkdir()
    score(home / "sheets" / "tune.xml", *[note("C")] * 16)
    return home


def commands():
    pages = [
        "../README.md",
        "predicting.md",
        "your-data.md",
        "melodies.md",
        "trees.md",
        "scores.md",
        "studies.md",
        "statistics.md",
    ]
    lines = [line for page in pages for block in blocks(page, "sh") for line in block.splitlines()]
    words = [shlex.split(line, comments=True) for line in lines]
    # `make` and `pip` set the tests up, and the browser's test runs `ui`.
    run_here = (w for w in words if w[0] in ("groovetree", "python") and w[1] != "ui")
    return list(dict.fromkeys(map(shlex.join, run_here)))


@pytest.mark.parametrize("command", commands())
def test_each_command(home, command):
    arguments = shlex.split(command.removeprefix("python -m "))
    if "--study" in arguments:  # one tiny run in place of the whole study
        arguments = arguments[:5]
        arguments += ["--steps", 2, "--seeds", 1, "--trials", 0, *NO_YARDSTICKS]
        arguments += ["--set", "models=[{width: 4}]", "--set", "folds=[]", "--jobs", 0]
    done = call(*arguments, cwd=home)
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


def examples():
    """Each with the output that is printed under it. A study's depends on the processor."""
    pattern = r"```(sh|python)\n((?:(?!```).)*)```\n\n```text\n(.*?)```"
    pages = (page.read_text("utf-8") for page in sorted((ROOT / "docs").glob("*.md")))
    found = [example for page in pages for example in re.findall(pattern, page, re.DOTALL)]
    return [example for example in found if example[1].startswith(("groovetree", "import"))]


@pytest.mark.parametrize(("language", "code", "shown"), examples(), ids=range(len(examples())))
def test_the_printed_output_is_real(home, monkeypatch, capsys, language, code, shown):
    monkeypatch.chdir(home)
    if language == "python":
        exec(code, {})
    printed = capsys.readouterr().out if language == "python" else call(*shlex.split(code)).stdout
    assert printed.startswith(shown.removesuffix("...\n"))


def test_the_python_examples(home):
    examples = "".join(blocks("python.md", "python"))
    (home / "examples.py").write_text(examples.replace("steps=50", "steps=5, yardsticks=False"))
    done = finish(Forked("examples", cwd=home))
    assert done.returncode == 0, done.stderr
    assert "'runs': 1" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_tables_of_results_are_those_of_the_summaries(page):
    text = page.read_text("utf-8")
    assert "<!-- table: headline -->" in text
    assert with_tables(text) == text


def test_no_folder_has_more_than_fifteen_python_files():
    files = (
        file for top in (*PACKAGES, "benchmarks", "tests") for file in (ROOT / top).rglob("*.py")
    )
    [(folder, count)] = Counter(file.parent for file in files).most_common(1)
    assert count <= 15, folder


def test_the_label_tables_have_their_columns():
    for text in blocks("your-data.md", "csv") + blocks("melodies.md", "csv"):
        assert read_table(text.encode(), FILE_COLUMNS).column("split") == ["train", "test"]


def test_the_slurm_script_is_a_valid_command():
    script = blocks("running.md", "sh")[-1]
    command = script.replace("\\\n", "").replace("$SLURM_CPUS_PER_TASK", "4").splitlines()[-1]
    options = app.parse_args(shlex.split(command)[3:])[1].arguments
    assert load_study(options["study"], options["assignments"]).parallel_trials == 16


@pytest.fixture(scope="module")
def installed(tmp_path_factory, home):
    """Options that run a command from a wheel, away from the checkout."""
    site = tmp_path_factory.mktemp("site")
    assert run("pip", "install", "--quiet", "--no-deps", "--target", site, ROOT).returncode == 0
    return {"cwd": home, "environment": {"PYTHONPATH": str(site)}}


def test_a_wheel_has_the_data_files(installed):
    site = Path(installed["environment"]["PYTHONPATH"])
    for folder in PACKAGES:
        for data in (p for p in (ROOT / folder).rglob("*.*") if p.suffix in DATA_SUFFIXES):
            assert (site / data.relative_to(ROOT)).exists()


def test_the_plug_in_trains_with_two_workers_and_its_registered_model_predicts(home, installed):
    (home / "my_model.py").write_text(blocks("plugins.md", "python")[0])
    command = shlex.split(blocks("plugins.md", "sh")[0].splitlines()[0])[2:]
    options = ["--steps", 60, "--set", "learning_rate=0.03", "--jobs", 2, "--json", *NO_YARDSTICKS]
    results = results_of(run(*command, *options, **installed))
    [entry] = results["results"]
    assert (entry["encoder"], entry["network"]) == ("sixteenth_grid", "bag")
    assert entry["scores"]["test_f1"]["mean"] > 0.8
    assert "--plugin" in results["recommendation"][-1]
    predict = ["groovetree", "predict", "--model", entry["model"], "beat.mid", "--format", "json"]
    assert_refused(call(*predict, cwd=home), 1, "sixteenth_grid of the plug-in my_model.py")
    [answer] = results_of(finish(Forked(*predict, "--plugin", "my_model.py", cwd=home)))

    # As an installed package, it needs no option.
    package = Path(installed["environment"]["PYTHONPATH"], "mine-1.dist-info")
    package.mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[groovetree.plugins]\nmine = my_model\n")
    script = f"results = {{'logged_model': {results['logged_model']!r}}}\n"
    (home / "registering.py").write_text(script + blocks("studies.md", "python")[0])
    done = run("registering", **installed)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) == pytest.approx(answer["probabilities"]["rock"])


def test_compare_tries_a_plug_in_and_starts_anew_when_it_changes(home):
    script = """
import groovetree
from tune.definition.models import study_models
from tune.definition.study_files import load_study
from tune.planning.additions import with_additions
from tune.planning.code_version import plugin_digest
import mine
study = with_additions(load_study("compare"), groovetree.load_corpus("my-midi"))
print(*(model.name for model in study_models(study, study.settings)[2:6]), sep="; ")
before = plugin_digest()
open(mine.__file__, "a").write("changed = True")
print(before == plugin_digest())
"""
    (home / "mine.py").write_text(blocks("plugins.md", "python")[0])
    (home / "trying.py").write_text(script)
    assert finish(Forked("trying", cwd=home)).stdout.splitlines() == [
        "sixteenth_grid kernel; sixteenth_grid conv; sixteenth_grid bag; beat_grid bag",
        "False",
    ]


def test_the_study_files_are_valid(tmp_path):
    examples = (
        blocks("studies.md", "yaml") + blocks("search.md", "yaml") + blocks("plugins.md", "yaml")
    )
    assert examples
    for example in examples:
        (tmp_path / "example.yaml").write_text(example)
        assert load_study(str(tmp_path / "example.yaml")).name == "example"


def test_every_setting_is_listed_with_its_default():
    page = (ROOT / "docs" / "studies.md").read_text()
    for name, field in RunSettings.model_fields.items():
        default = "none" if field.default is None else str(field.default).lower()
        assert re.search(rf"\| `{name}` \| {default} \| [^|]{{10,}}", page), name
    assert all(f"`{name}`" in page for name in Study.model_fields)
