import os
import pickle
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from support import random_notes

from datamodules import by_track, cache, parallel, progress
from datamodules.batching import encoded_corpus
from datamodules.batching.encoded_corpus import encode_corpus
from datamodules.batching.window_rows import WindowRows
from datamodules.handover import pickled
from datamodules.likeness import duplicates
from datamodules.settings import DataSettings
from datamodules.sources import load_corpus
from datamodules.window_datamodule import WindowDataModule
from datamodules.windows import whole_tracks


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GROOVETREE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def is_mapped(array):
    while isinstance(array, np.ndarray) and not isinstance(array, np.memmap):
        array = array.base
    return isinstance(array, np.memmap)


def test_those_who_ask_at_once_share_the_parts_out():
    made, found = [], []

    def part(number):
        made.append((number, threading.get_ident()))
        time.sleep(0.02)
        return {"rows": np.full((2, 3), number)}

    def ask():
        found.append(cache.stored_in_parts("key", 8, part, "")["rows"])

    threads = [threading.Thread(target=ask) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    ask()
    assert (sorted(number for number, _ in made), len({who for _, who in made})) == (
        list(range(8)),
        2,
    )
    assert [(own[::2, 0].tolist(), is_mapped(own)) for own in found] == [(list(range(8)), True)] * 3


def test_past_the_limit_the_longest_unused_goes_unless_it_is_in_use(monkeypatch):
    monkeypatch.setenv("GROOVETREE_CACHE_GB", "2.5e-5")
    held, old, newer, newest = keys = [cache.key_of(number) for number in range(4)]
    cache.place_of("the user's own").mkdir(parents=True)
    os.utime(cache.place_of("the user's own"), (0, 0))
    for age, key in enumerate(keys):
        cache.stored(key, lambda: [{"bytes": np.zeros(10_000, np.uint8)}])
        if key != held:
            next(cache.place_of(key).glob("user-*")).unlink()
        os.utime(cache.place_of(key), (age, age))
    assert not cache.place_of(old).exists()
    assert all(cache.place_of(key).exists() for key in (held, newer, newest, "the user's own"))


def test_notes_that_are_changed_in_place_are_encoded_anew(demo_folder, monkeypatch):
    monkeypatch.setattr(by_track, "NOTES_IN_A_PART", 5000)
    corpus, settings = load_corpus(demo_folder), DataSettings(encoder="note_tuple")
    before = WindowDataModule(corpus, settings).encoded.encoded.values
    corpus.tracks[0].notes.velocity[:] = 1
    assert not np.array_equal(WindowDataModule(corpus, settings).encoded.encoded.values, before)
    assert load_corpus(demo_folder).tracks[0].notes.velocity.min() > 1


def test_without_a_cache_everything_is_in_memory(folder, demo_folder, demo):
    folder.write_text("a file is in its place")
    corpus = load_corpus(demo_folder)
    assert (corpus.fingerprint, is_mapped(corpus.tracks[0].notes.pitch)) == (
        demo.fingerprint,
        False,
    )
    assert (
        pickle.loads(pickled(corpus, corpus)).tracks[0].notes.digest == demo.tracks[0].notes.digest
    )
    assert cache.stored_in_parts("key", 2, lambda n: {"a": np.array([n])}, "")["a"].tolist() == [
        0,
        1,
    ]


def test_a_worker_gets_the_place_of_the_notes_and_not_the_notes(demo):
    message = pickled(demo, demo)
    notes = pickle.loads(message).tracks[5].notes
    assert len(message) < sum(len(track.notes) for track in demo.tracks) * 4
    assert (repr(notes), is_mapped(notes.onset_beats)) == (repr(demo.tracks[5].notes), True)


@pytest.mark.parametrize("encoder", ["lrt_tbpe", "roll30", "remi", "patterns"])
def test_a_large_corpus_gives_the_same_from_the_cache(demo, encoder, monkeypatch):
    corpus = replace(demo, tracks=demo.tracks[::4])
    settings, tracks = (
        DataSettings(encoder=encoder, window="track"),
        [t.notes for t in corpus.tracks],
    )

    def arrays():
        rows = WindowRows(tracks, [""] * len(tracks), settings, True).of_whole_tracks()
        if encoder == "patterns":
            return rows[-1].values, [own for row in rows for own in (row.values, row.columns)]
        encoded = encode_corpus(corpus, settings)
        steps = [own for window in encoded.arrays(whole_tracks(tracks)) for own in window]
        return encoded.encoded.bar_starts, steps + [row.values for row in rows]

    stored, small = arrays()
    assert not is_mapped(stored)
    monkeypatch.setattr(by_track, "NOTES_IN_A_PART", 1500)
    monkeypatch.setattr(encoded_corpus, "SPARSE_FROM_NOTES", 0)
    stored, large = arrays()
    assert is_mapped(stored)
    assert all(np.array_equal(*pair) for pair in zip(small, large, strict=True))


def test_near_duplicates_are_the_same_from_a_sample_of_their_passages(monkeypatch):
    tracks = [random_notes(seed, 100, 1500, instrument="pitched") for seed in range(6)]
    tracks += [tracks[0].excerpt(300, 900), tracks[1].changed(kept=np.arange(1500) % 50 > 0)]
    exact = duplicates.near_duplicates(tracks).tolist()
    assert {pair[:2] for pair in exact} == {(0, 6), (1, 7)}
    monkeypatch.setattr(duplicates, "MOST_PASSAGES", 0)
    assert duplicates.near_duplicates(tracks).tolist() == exact


def test_of_very_many_windows_each_track_keeps_some(demo):
    tracks = demo.split("train")
    every, few = (demo.training_windows(DataSettings(), tracks, most) for most in (np.inf, 100))
    assert (len(every) > 300, 60 < len(few) < 130) == (True, True)
    assert set(few["track"]) == set(tracks)
    assert set(few.tolist()) < set(every.tolist())


def test_long_work_is_shared_out_in_order_and_shows_progress(monkeypatch, capsys):
    assert list(parallel.each(abs, range(0, -9, -1), 9, 0, "Quick")) == list(range(9))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    assert list(parallel.each(abs, range(0, -9, -1), 9, 60, "Slow")) == list(range(9))
    assert capsys.readouterr().err == "Slow: 0%\n"
