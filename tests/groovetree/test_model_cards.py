"""The shipped models give the figures on their cards."""

import re

import numpy as np
import pytest

import groovetree
from groovetree.model_lookup import SHIPPED
from tune.scoring.metrics import MEASURES


def card(model):
    return " ".join((SHIPPED / f"{model}.md").read_text("utf-8").split())


@pytest.mark.parametrize(("model", "data"), [("drums", "groove"), ("melody", "folk-melodies.zip")])
def test_scores_and_calibration(model, data, groove_folder, beside_groove):
    path = groove_folder if data == "groove" else beside_groove(data)
    scores = groovetree.evaluate(model, path, on="test")["scores"]
    rows = re.findall(r"\| ([^|]+) \| (0\.\d+) \| (0\.\d+) to (\d\.\d+) \|", card(model))
    assert len(rows) == 2
    for heading, *figures in rows:
        score = scores[next(measure.name for measure in MEASURES if measure.heading == heading)]
        assert [score["mean"], *score["interval"]] == pytest.approx(np.float64(figures), abs=6e-4)

    tracks = [track for track in groovetree.load_corpus(path).tracks if track.split == "test"]
    answers = groovetree.predict([track.notes for track in tracks], model)
    sure = np.mean([max(answer.probabilities.values()) for answer in answers])
    right = np.mean([a.label == track.label for a, track in zip(answers, tracks, strict=True)])
    assert f"mean probability of {sure:.2f} and is right for {right:.2f}" in card(model)


def test_the_melody_model_on_other_traditions(beside_groove):
    tunes = groovetree.load_corpus(beside_groove("benchmarks/tune-families.zip")).tracks
    labels = [answer.label for answer in groovetree.predict([t.notes for t in tunes], "melody")]
    assert f"calls {labels.count('ai')} of the {len(tunes)} Dutch" in card("melody")
    assert labels.count("ai") <= 0.12 * len(tunes)
