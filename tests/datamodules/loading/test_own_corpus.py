"""Anyone's labelled files: class folders, label tables, splits and the cache."""

import os
import re
import shutil
import unicodedata
import zipfile
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import call, notes_at, tune_of

from datamodules.likeness.duplicates import near_duplicates
from datamodules.loading import folder as folder_module
from datamodules.loading.folder import list_files
from encoders.errors import InputError
from encoders.midi import write_midi
from groovetree import inspect, load_corpus, read

CLASSES = ("forró", "waltz")


def random_tune(seed, **options):
    return tune_of(np.random.default_rng(seed).integers(50, 80, 24), **options)


@pytest.fixture
def folder(tmp_path):
    for number in range(40):
        path = tmp_path / "tunes" / CLASSES[number % 2] / f"café {number}.mid"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_midi(random_tune(number), path)
    return tmp_path / "tunes"


TABLE = "file,label\n" + "".join(
    f"{CLASSES[n % 2]}/café {n}.mid,{CLASSES[n % 2]}\n" for n in range(40)
)


def with_table(folder, text, encoding="utf-8", name="labels.csv"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder


def test_class_folders_get_a_stratified_split_that_is_always_the_same(folder):
    corpus = load_corpus(folder)
    assert (corpus.classes, corpus.instrument, corpus.skipped) == (CLASSES, "pitched", {})
    assert Counter((t.label, t.split) for t in corpus.tracks) == {
        (label, split): count
        for label in CLASSES
        for split, count in (("train", 14), ("validation", 3), ("test", 3))
    }
    assert (
        load_corpus(shutil.copytree(folder, folder.parent / "moved")).fingerprint
        == corpus.fingerprint
    )


def test_a_zip_from_macos_reads_like_its_folder(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in folder.rglob("*.mid"):
            archive.write(path, path.relative_to(tmp_path))
            archive.writestr(f"__MACOSX/tunes/{path.parent.name}/._{path.name}", "resource fork")
        archive.writestr("tunes/.DS_Store", "")
        archive.writestr("../outside.mid", "")
    zipped = load_corpus(tmp_path / "all.zip")
    assert (zipped.fingerprint, zipped.skipped) == (load_corpus(folder).fingerprint, {})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.zip", "tunes"]


def test_a_zip_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as archive:
        archive.writestr("a/big.mid", "")
        archive.getinfo("a/big.mid").file_size = folder_module.MAX_UNPACKED_BYTES + 1
    with pytest.raises(InputError, match="past the limit of 2 GB"):
        load_corpus(tmp_path / "big.zip")


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: "sep=;\n" + text.replace(",", ";"), "cp1252"),
        (lambda text: text.replace(",", "\t"), "utf-16"),
        (lambda text: text.replace("\n", "\r"), "utf-8"),
        (lambda text: "My tunes, labelled\n\n" + text.replace("\n", ",,\n,,,\n"), "utf-8"),
        (lambda text: text.replace(",", " ,\xa0").replace("file", " File Name"), "utf-8"),
        (lambda text: text.replace(",waltz", ",WALTZ ", 3).replace("label", "Genre"), "utf-8"),
        (lambda text: text.replace("/", "\\").replace(".mid", ".MID"), "utf-8"),
        (lambda text: text.replace("\nf", "\nC:\\Music\\f").replace("\nw", "\n./w"), "utf-8"),
        (lambda text: text.replace("waltz/", "").replace(".mid", ""), "utf-8"),
        (lambda text: unicodedata.normalize("NFD", text), "utf-8"),
        (lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1], "utf-8"),
        (lambda text: "".join(f",{line}\n" for line in text.splitlines()), "utf-8"),
        (
            lambda text: "".join(f"{n or ''},{line}\n" for n, line in enumerate(text.splitlines())),
            "utf-8",
        ),
        (lambda text: text + text, "utf-8"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_corpus(folder, change, encoding):
    expected = load_corpus(folder).fingerprint
    corpus = load_corpus(with_table(folder, change(TABLE), encoding))
    assert (corpus.fingerprint, corpus.skipped) == (expected, {})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.partition("\n")[2], "no header row has a file column"),
        (lambda text: text.replace("label", "mood,era"), "label column is unclear.*mood, era"),
        (lambda text: text.replace("label", "label,label"), "two columns are named label"),
        (lambda text: text.replace(",waltz", ",04-Mar"), "'04-Mar' on line 3 is a date"),
        (lambda text: text.replace(",waltz", ",3/4/2027"), "is a date"),
        (lambda text: text.replace(",waltz", ",waltz, slow"), "line 3 has more cells"),
        (lambda text: text.replace(",waltz", ',"waltz', 1), "stray quote"),
        (lambda text: text + "waltz/café 1.mid,polka", "line 42 lists .* again"),
        (lambda text: text.replace("café", "thé"), "only 0 of its 40 rows.*no such"),
        (lambda text: text.replace("\n", ",split\n"), "the split on line 2 is 'split'"),
        (lambda text: text.replace(",forró", ",waltz"), "two classes or more"),
        (lambda text: "PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(folder, change, cause):
    with pytest.raises(InputError, match=cause):
        load_corpus(with_table(folder, change(TABLE)))


def test_what_cannot_be_used_is_listed_with_its_reason(folder):
    (folder / "waltz" / "café 1.mid").write_text("<html>")
    write_midi(notes_at([0, 1]), folder / "waltz" / "café 3.mid")
    for name in ("extra", "rare", "waltz/twin", "forró/twin"):
        write_midi(random_tune(len(name)), folder / f"{name}.mid")
    rows = "gone.mid,waltz\nrare.mid,tango\ntwin.mid,waltz\n"
    corpus = load_corpus(with_table(folder, TABLE.replace("5.mid,waltz", "5.mid,#N/A", 1) + rows))
    expected = {
        "waltz/café 1.mid": "not a standard MIDI file",
        "waltz/café 3.mid": "only drums",
        "waltz/café 5.mid": "no label",
        "gone.mid": "no such",
        "twin.mid": "2 files have this name",
        "extra.mid": "not in the table",
        "rare.mid": "too small to score",
    }
    assert {name: why for name, why in expected.items() if why in corpus.skipped[name]} == expected
    assert (len(corpus.skipped), len(corpus.tracks)) == (7, 37)
    assert "tango is too small to score" in corpus.remarks[1]


def test_groups_and_near_duplicates_stay_together(folder):
    for number in range(10):  # in another key and tempo, and with another last note
        copy = tune_of([*random_tune(2 * number).pitch[:-1] + 3, 40], bpm=90)
        write_midi(copy, folder / "forró" / f"copy {number}.mid")
    rows = [f"{row},{n // 4 if n % 2 else ''}" for n, row in enumerate(TABLE.splitlines()[1:])]
    rows += [f"forró/copy {n}.mid,forró," for n in range(10)]
    with_table(folder, "\n".join(["file,label,Album", *rows]))
    place = {t.name: (t.split, t.folds) for t in load_corpus(folder, group="album").tracks}
    assert all(place[f"forró/copy {n}.mid"] == place[f"forró/café {2 * n}.mid"] for n in range(10))
    assert all(
        place[f"waltz/café {n}.mid"] == place[f"waltz/café {n + 2}.mid"] for n in range(1, 40, 4)
    )


def test_a_given_test_split_is_kept_and_validation_is_drawn_from_train(folder, tmp_path):
    for number, path in enumerate(sorted(folder.rglob("*.mid"))):
        target = (
            tmp_path / "by split" / ("Test_set" if number % 4 == 0 else "train") / path.parent.name
        )
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    corpus = load_corpus(tmp_path / "by split")
    assert all((track.split == "test") == track.name.startswith("Test") for track in corpus.tracks)
    assert (corpus.classes, len(corpus.split("validation"))) == (CLASSES, 6)


def test_a_stray_table_does_not_replace_class_folders(folder):
    corpus = load_corpus(
        with_table(
            folder, TABLE.replace("label", "seconds").replace(",w", ",x"), name="lengths.csv"
        )
    )
    assert corpus.classes == CLASSES
    assert "lengths.csv is not used" in corpus.remarks[1]


def test_a_split_of_any_name_is_kept_and_groups_that_it_cuts_are_a_leak(folder):
    rows = [
        f"{row},{'test' if n < 8 else 'train'},{n % 10}"
        for n, row in enumerate(TABLE.splitlines()[1:])
    ]
    (folder / "meta").mkdir()
    with_table(folder / "meta", "\n".join(["file,dance,part,group", *rows]))
    corpus = load_corpus(folder / "meta" / "labels.csv")
    assert len(corpus.split("test")) == 8
    assert inspect(corpus)["groups_across_splits"] == list("01234567")


def test_clips_and_played_versions_are_near_duplicates():
    tune = tune_of(np.random.default_rng(0).integers(50, 80, 60), 0.5)
    played = replace(tune, onset_beats=tune.onset_beats + np.resize([0.06, 0, -0.05], 60))
    pairs = near_duplicates([tune, random_tune(1), tune_of(tune.pitch[10:30], 0.5), played])
    assert {pair[:2] for pair in pairs.tolist()} == {(0, 2), (0, 3), (2, 3)}


def test_grooves_other_columns_need_no_code(demo_folder):
    corpus = load_corpus(demo_folder, label="Drummer", split="none")
    assert (len(corpus.classes), len(corpus.tracks), corpus.instrument) == (8, 64, "drums")


def test_generators_are_left_out_one_at_a_time(melody_folder):
    corpus = load_corpus(melody_folder)
    held_out = [corpus.splits(fold)["validation"] for fold in corpus.folds("generator")]
    assert [{corpus.tracks[index].source for index in fold} for fold in held_out] == [
        {"phrases", generator} for generator in ("leaper", "stepper", "walker")
    ]


def test_the_cache_notices_a_changed_file_and_survives_damage(
    folder, monkeypatch, tmp_path_factory
):
    monkeypatch.setenv("GROOVETREE_CACHE", str(tmp_path_factory.mktemp("cache")))
    first, second = load_corpus(folder), load_corpus(folder)
    assert (first.files_from_cache, second.files_from_cache) == (0, 40)
    assert repr(first.tracks) == repr(second.tracks)
    path = folder / "waltz" / "café 1.mid"
    before = path.stat()
    write_midi(random_tune(99), path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    third = load_corpus(folder)
    assert (path.stat().st_size, third.files_from_cache) == (before.st_size, 39)
    assert third.fingerprint != first.fingerprint
    (third.cache_entry / "velocity").unlink()
    (third.cache_entry / "velocity").write_bytes(b"cut short")
    assert repr(load_corpus(folder).tracks) == repr(third.tracks)


def alarms(findings):
    return [shortcut["cue"] for shortcut in findings["shortcuts"] if shortcut["alarm"]]


def loosely(notes):
    return replace(notes, onset_beats=notes.onset_beats + np.linspace(0, 0.05, len(notes)))


@pytest.mark.parametrize(
    ("cue", "plant"),
    [
        ("tempo", lambda notes: replace(notes, tempo=notes.tempo.constant(121))),
        (
            "metre",
            lambda notes: replace(
                notes, metres=(replace(notes.metres[0], numerator=2, denominator=2),)
            ),
        ),
        (
            "length",
            lambda notes: replace(tune_of(notes.pitch[:16]), ticks_per_beat=notes.ticks_per_beat),
        ),
        ("velocity", lambda notes: replace(notes, velocity=notes.velocity - 1)),
        ("ticks per beat", lambda notes: replace(notes, ticks_per_beat=96)),
        ("quantisation", loosely),
    ],
)
def test_a_planted_shortcut_is_found(folder, cue, plant):
    corpus = load_corpus(folder)
    assert alarms(inspect(corpus)) == []
    tracks = (replace(t, notes=plant(t.notes)) if t.label == "waltz" else t for t in corpus.tracks)
    assert alarms(inspect(replace(corpus, tracks=tuple(tracks)))) == [cue]


def test_the_command_finds_a_duplicate_planted_across_splits(melody_folder, tmp_path):
    folder = shutil.copytree(melody_folder, tmp_path / "melodies")
    assert "No leak and no shortcut" in call("groovetree", "inspect", folder).stdout
    original = read(folder / "001.mid")
    write_midi(replace(original, pitch=original.pitch + 2), folder / "181.mid")
    output = call("groovetree", "inspect", folder).stdout
    assert re.search(r"001.mid \(train\) +181.mid \(test\) +1.00", output)
    assert "Leak: 1 of the validation and test tracks" in output


def test_a_path_through_a_class_folder_keeps_that_class(tmp_path):
    (tmp_path / "rock").mkdir()
    (tmp_path / "rock" / "a.mid").touch()
    assert list_files(tmp_path / "rock" / "..") == ["rock/a.mid"]
