from dataclasses import replace

import numpy as np
import pytest
from planted import planted_tune, write_planted
from support import call, results_of

import groovetree
from datamodules.inspection.contrasts import find_contrasts
from encoders.notes import Notes
from encoders.profiles.statistics import statistics
from encoders.profiles.wording import in_words, value_text


@pytest.mark.parametrize(
    ("plant", "words"),
    [("loud", "louder"), ("runs", "sixteenth faster"), ("chords", "onsets thicker")],
)
def test_what_was_planted_comes_first(plant, words, tmp_path):
    files = write_planted(tmp_path, plant, 40)
    planted = find_contrasts(groovetree.load_corpus(tmp_path))[1]
    model = groovetree.Classifier(instrument="pitched").fit(files, np.arange(40) % 2).model_
    notes, bar = planted_tune(100, plant)
    why = groovetree.predict(notes, model, explain=True)[0].explanation
    for found in (planted.signs[0].words, why.features[0].words):
        assert set(words.split()) & set(found.replace(":", "").split()), found
    assert (why.of, {own.first_bar for own in why.bars[:2]}) == ("1", {bar, bar + 1})


def test_labels_that_mean_nothing_get_no_reasons(tmp_path):
    write_planted(tmp_path, "", 40)
    corpus = groovetree.load_corpus(tmp_path)
    labels = np.random.default_rng(0).permutation([track.label for track in corpus.tracks])
    tracks = tuple(replace(t, label=str(own)) for t, own in zip(corpus.tracks, labels, strict=True))
    assert [own.signs for own in find_contrasts(replace(corpus, tracks=tracks))] == [[], []]


def test_every_statistic_has_words_for_both_ways():
    for name in statistics(Notes.of_one("pitched")):
        high, low = in_words(name, True), in_words(name, False)
        assert high != low
        assert not set("[]{}\\") & set(high + low + value_text(name, 0.5)), name
    assert in_words("drums: kick in the bar, 6/16", True) == "more kick on the off-beat of beat 2"
    assert in_words("melody: melody step, up m3", False) == "fewer melody moves up a minor third"
    assert value_text("metre: tempo in log2 bpm", 7) == "128 bpm"


def test_a_network_is_explained_by_its_drums(demo_folder, tmp_path):
    command = ["groovetree", "predict", demo_folder / "jazz_0.mid", "--explain"]
    [answer] = results_of(call(*command, "--format", "json", "--plot", tmp_path / "why.png"))
    first = answer["explanation"]["features"][0]
    assert first["feature"] in ("the ride", "the hi-hat pedal")
    assert first["without"] < answer["probabilities"]["jazz"] - 0.1
    assert first["feature"] in call(*command, "--format", "csv").stdout
