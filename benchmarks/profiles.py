"""Both profiles beside musif's features, from the same files on one core."""

import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import groovetree
from encoders.errors import UsageError
from encoders.profiles.profile import PROFILES

FILES = 20
REPEATS = 5
_MUSIF = """
import sys, time
from musif.extract.extract import FeaturesExtractor
features = "core ambitus melody tempo density texture lyrics scale key dynamics rhythm".split()
extractor = FeaturesExtractor(
    None, data_dir=sys.argv[1], features=features, basic_modules=["scoring"], parallel=1
)
started = time.perf_counter()
table = extractor.extract()
print(time.perf_counter() - started, len(table))
"""


def beside_musif(data: str, musif_python: str) -> str:
    if not zipfile.is_zipfile(data):
        raise UsageError("profiles needs a zip of MIDI files")
    with zipfile.ZipFile(data) as archive, tempfile.TemporaryDirectory() as folder:
        names = sorted(name for name in archive.namelist() if name.endswith(".mid"))
        files = [Path(folder, f"{number}.mid") for number in range(min(FILES, len(names)))]
        for file, name in zip(files, names[:: len(names) // len(files)], strict=False):
            file.write_bytes(archive.read(name))
        ours = sorted(_seconds(files) for _ in range(REPEATS))[REPEATS // 2]
        done = subprocess.run(
            [musif_python, "-c", _MUSIF, folder], capture_output=True, text=True, cwd=folder
        )
    if done.returncode:
        raise UsageError(f"musif failed; see --musif-python: {done.stderr.splitlines()[-1]}")
    theirs, read = map(float, done.stdout.split()[-2:])
    return (
        f"a file's two profiles, with reading: {1000 * ours / len(files):.1f} ms; "
        f"musif's features: {theirs / read:.2f} s; {theirs / read / ours * len(files):.0f}x"
    )


def _seconds(files: list[Path]) -> float:
    started = time.perf_counter()
    for file in files:
        notes = groovetree.read(file, instrument="all")
        for profile in PROFILES.values():
            profile(notes, "")
    return time.perf_counter() - started
