from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from datamodules.inspection.findings import inspect_corpus
from datamodules.inspection.wording import warnings
from datamodules.sources import load_collection
from datamodules.splitting.folds import balanced_folds, folds_by_source
from datamodules.splitting.splits import split_collection
from groovetree import load_corpus


def test_folds_fill_up_class_by_class_and_keep_groups_whole():
    groups, labels = list("abcdefgaz"), ["rock"] * 8 + ["jazz"]
    folds = balanced_folds(groups, labels, [5, 8, 7, 6, 6, 3, 2, 4, 1])
    assert "".join(map(str, folds)) == "012343400"


@pytest.mark.parametrize("scheme", ["take", "drummer"])
def test_folds_cover_train_and_validation_once_and_never_the_test_split(demo, scheme):
    others = sorted([*demo.split("train"), *demo.split("validation")])
    splits = [demo.splits(fold) for fold in demo.folds(scheme)]
    assert sorted(np.concatenate([split["validation"] for split in splits])) == others
    assert all(sorted(np.concatenate(list(split.values()))) == others for split in splits)


def test_no_copy_crosses_a_fold_of_any_kind(melody_folder):
    collection = load_collection(melody_folder)
    copies = tuple(
        replace(
            track,
            name=f"{track.name} again",
            notes=replace(track.notes, pitch=track.notes.pitch + 2),
        )
        for track in collection.tracks[:60]
    )
    corpus = split_collection(replace(collection, tracks=collection.tracks + copies))
    folds = defaultdict(list)
    for track in corpus.tracks:
        folds[track.name.removesuffix(" again")].append(track.folds)
    pairs = [own for own in folds.values() if len(own) == 2]
    assert len(pairs) == 60
    assert all(one == other and set(one) == {"take", "generator"} for one, other in pairs)


def test_a_group_of_two_generators_goes_with_one_and_leaves_out_the_other():
    sources, labels = ["x", "y", "me", "x", "y"], ["ai", "ai", "human", "ai", "ai"]
    folds = folds_by_source(sources, labels, [7, 7, 7, 8, 9])
    assert folds in ([0, None, 0, 0, 1], [None, 1, 1, 0, 1])


def test_a_tables_folds_are_kept_and_a_cut_group_is_a_warning(demo_folder, tmp_path):
    files = sorted(demo_folder.glob("*.mid"))
    rows = ["file,label,split,group,fold"]
    for number, file in enumerate(files):
        (tmp_path / file.name).write_bytes(file.read_bytes())
        split = ("train", "train", "validation", "test")[number % 4]
        rows.append(f"{file.name},{file.name[:4]},{split},{number // 2},{1 + number % 3}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    corpus = load_corpus(tmp_path)
    assert [track.folds.get("take") for track in corpus.tracks[:6]] == [0, 1, 2, None, 1, 2]
    assert "The folds are the table's column fold." in corpus.remarks
    assert load_corpus(tmp_path, label="fold").folds("take")[-1] == ("take", 4)
    assert any("given folds" in line for line in warnings(inspect_corpus(corpus)))
    assert not inspect_corpus(load_corpus(tmp_path, split="none")).tracks_across_folds
