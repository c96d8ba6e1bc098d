"""Labels are read as they were meant, and whatever becomes of them is said."""

import numpy as np
import pytest
from support import tune_of

from datamodules.inspection.findings import Findings
from datamodules.inspection.wording import warnings
from datamodules.loading.label_table import read_table
from datamodules.targets.spellings import find_spellings
from encoders.errors import InputError
from encoders.midi import write_midi
from groovetree import inspect, load_corpus


def random_tune(seed, steps=0):
    return tune_of(np.random.default_rng(seed).integers(50, 80, 24) + steps)


def with_table(folder, labels, header="file,label"):
    for number in range(len(labels)):
        write_midi(random_tune(number), folder / f"{number}.mid")
    rows = [f"{number}.mid,{label}" for number, label in enumerate(labels)]
    (folder / "labels.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return folder


def with_folders(folder, labels):
    for number, label in enumerate(labels):
        path = folder / ("train" if number % 3 else "test") / label / f"{number}.mid"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_midi(random_tune(number), path)
    return folder


@pytest.mark.parametrize("rows", [1, 5, 300])
@pytest.mark.parametrize("title", ["", "§±♭\n", "\u200b"])
@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *((label, "utf-8") for label in ("爵士", "ロック", "джаз", "♭VII", "Ã", "🎵")),
        *(("爵士", encoding) for encoding in ("utf-8-sig", "utf-16")),
        *(("forró", encoding) for encoding in ("cp1252", "utf-16-le")),
    ],
)
def test_a_table_is_read_in_its_own_encoding(label, encoding, title, rows):
    body = "".join(f"takes/take{n}.mid,{name}\n" for n in range(rows) for name in (label, "latin"))
    table = read_table(f"{title}file,label\n{body}".encode(encoding, "ignore"), ["file"])
    assert table.column("label") == [label, "latin"] * rows


@pytest.mark.parametrize(
    "labels",
    [
        *("M3 m3", "M m", "CM7b5 Cm7b5", "C c", "Bb bb", "F♯ f♯", "Fis fis", "C7M C7m", "P5 p5"),
        *("EbM9#11/G Ebm9#11/G", "CMadd9 Cmadd9", "CmM7 CMm7 Cmm7", "IV iv", "bVII bvii"),
        *("V7/II V7/ii", "II-V-I ii-V-I", "VIIo7 viio7", "Piano_M3 piano_m3", "key_C key_c"),
    ],
)
def test_case_that_may_carry_meaning_is_kept(labels):
    assert set(find_spellings(labels.split())) == set(labels.split())


@pytest.mark.parametrize(
    "name", ["Rock", "R&B", "EDM", "Emo", "Pop", "Bass", "Q1", "Hip Hop", "C Minor", "Jazz 2", "Ai"]
)
def test_other_case_is_merged_under_the_most_common_spelling(name):
    assert list(find_spellings([name.lower(), name, name.upper(), name])) == [name]


@pytest.mark.parametrize("lay_out", [with_table, with_folders])
def test_what_is_merged_and_what_is_kept_apart_is_said(tmp_path, lay_out):
    corpus = load_corpus(lay_out(tmp_path, ["M3"] * 6 + ["m3"] * 6 + ["rock"] * 5 + ["Rock"]))
    assert corpus.classes == ("M3", "m3", "rock")
    remarks = " ".join(inspect(corpus)["remarks"])
    assert "'Rock' and 'rock' are read as one class, rock." in remarks
    assert "kept apart, as chords, intervals and keys must be: 'M3' and 'm3'." in remarks


@pytest.mark.parametrize("major", ["DoM", "SolM7", "upM3", "CMinv1"])
def test_a_capital_m_for_major_counts_in_any_naming(major):
    assert len(find_spellings([major, major.replace("M", "m")])) == 2


def test_a_file_listed_as_major_and_as_minor_is_refused(tmp_path):
    table = with_table(tmp_path, ["M3", "m3"] * 4) / "labels.csv"
    table.write_text(table.read_text() + "\n0.mid,m3")
    with pytest.raises(InputError, match=r"lists 0\.mid again"):
        load_corpus(tmp_path)


def test_every_class_that_vanishes_is_a_warning(tmp_path):
    kept = [f"{label},{split}" for label in ("jig", "reel") for split in ["train"] * 5 + ["test"]]
    lost = ["broken,train", "missing,train", "unsplit,", "untrained,test"]
    with_table(tmp_path, kept + lost, "file,label,split")
    (tmp_path / "12.mid").write_text("<html>")
    (tmp_path / "13.mid").unlink()
    findings = inspect(tmp_path)
    assert list(findings["lost_classes"]) == ["broken", "missing", "unsplit", "untrained"]
    [warning] = [line for line in warnings(Findings(**findings)) if line.startswith("Lost classes")]
    assert "broken has no file that can be used" in warning
    assert "untrained has no track in the train split" in warning


def test_the_same_music_under_two_labels_is_a_warning(tmp_path):
    with_table(tmp_path, ["jig", "reel"] * 6)
    assert not any("Same music" in line for line in warnings(Findings(**inspect(tmp_path))))
    write_midi(random_tune(0, steps=3), tmp_path / "1.mid")
    expected = "Same music, different labels: 2 tracks, such as 0.mid (jig) and 1.mid (reel)."
    assert any(line.startswith(expected) for line in warnings(Findings(**inspect(tmp_path))))
