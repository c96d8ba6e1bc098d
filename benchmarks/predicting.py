"""`groovetree predict`, as a command and from Python: on one file, and on a whole corpus."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pretty_midi import PrettyMIDI

import groovetree
from benchmarks.preparation import seconds
from datamodules.builtin.demo_melodies import write_demo_melodies
from datamodules.sources import groove_path


def predicting(data: str | None) -> Iterator[str]:
    """`data` has to be a folder."""
    torch = seconds(lambda: _python("-c", "import torch"))
    yield f"importing torch: {torch:.2f} s"
    with tempfile.TemporaryDirectory() as melodies:
        write_demo_melodies(Path(melodies))
        yield from _time("drums", groove_path(data), torch)
        yield from _time("melody", Path(melodies), torch)


def _time(model: str, folder: Path, torch: float) -> Iterator[str]:
    files = sorted(folder.rglob("*.mid"))
    command = ["-m", "groovetree", "predict", "--model", model]
    one = seconds(lambda: _python(*command, files[0]))
    yield f"{model}, one file: {one:.2f} s, {one / torch:.2f} times the import of torch"
    peer = seconds(lambda: [PrettyMIDI(str(file)) for file in files], 1)
    yield f"  {len(files)} files; pretty_midi only loading them: {peer:.2f} s"
    for interface, taken in {
        "the command, with its start": seconds(lambda: _python(*command, folder), 1),
        "from Python": seconds(lambda: groovetree.predict(folder, model), 2),
    }.items():
        yield f"  {interface}: {taken:.2f} s, ratio {peer / taken:.1f}"


def _python(*arguments: object) -> None:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    # Status 1 is a corpus with some files in a metre that the model refuses.
    assert done.returncode == 0 or done.stdout, done.stderr
