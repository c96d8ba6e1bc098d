"""Facts about the real corpus. These run where GROOVETREE_DATA is set."""

import mido
import numpy as np
import pytest

from datamodules.corpus import SPLITS
from encoders.trees.parser import parse


def test_the_selection_and_split_are_the_papers(groove):
    assert groove.classes == ("funk", "jazz", "latin", "rock")
    assert [len(groove.split(split)) for split in SPLITS] == [273, 36, 44]
    assert "24 of its 44 test tracks" in groove.caveat
    assert len({track.name for track in groove.tracks}) == 353


def test_every_hit_is_in_exactly_one_leaf(groove):
    hits = nodes = 0
    for track in groove.tracks:
        trees = parse(track.notes)
        leaves = trees.nodes[trees.leaf_of_hit]
        assert (leaves["rule"] == 0).all()
        assert np.abs(leaves["onset_beats"] - track.notes.onset_beats).max() < 0.25
        hits, nodes = hits + len(leaves), nodes + len(trees.nodes)
    assert hits == 294_982
    assert nodes / hits == pytest.approx(1.23, abs=0.01)


def test_the_reader_agrees_with_mido(groove, groove_folder):
    if not groove_folder.is_dir():
        pytest.skip("mido needs the unpacked folder")
    for track in groove.tracks[::20]:
        now, hits = 0, []
        for message in mido.MidiFile(groove_folder / track.name):
            now += message.time
            if message.type == "note_on" and message.velocity:
                hits.append((now, message.note, message.velocity))
        ours = np.c_[track.notes.onset_seconds, track.notes.pitch, track.notes.velocity]
        np.testing.assert_allclose(ours, sorted(hits), atol=1e-6)


def test_the_fixed_folds(groove):
    sizes = [len(groove.splits(fold)["validation"]) for fold in groove.folds("take")]
    assert sizes == [49, 63, 56, 75, 66]
    drummers = [
        {groove.tracks[index].name.split("/")[0] for index in groove.splits(fold)["validation"]}
        for fold in groove.folds("drummer")
    ]
    assert drummers[:3] == [{"drummer1"}, {"drummer7"}, {"drummer3", "drummer8"}]
    assert len(drummers) == 4
