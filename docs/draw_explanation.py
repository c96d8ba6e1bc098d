"""Draws docs/images/explanation.png: a model of generated tunes that differ in two loud bars."""

import sys
from dataclasses import replace
from pathlib import Path

import groovetree
from groovetree.display.prediction_plot import plot_predictions

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from planted import planted_tune

labels = ["calm", "stormy"] * 30
tunes = [planted_tune(seed, "loud" * (seed % 2))[0] for seed in range(len(labels))]
model = groovetree.Classifier(instrument="pitched").fit(tunes, labels).model_

new, _ = planted_tune(100, "loud")
[prediction] = groovetree.predict(new, model, explain=True)
named = replace(prediction, file="a generated tune")
plot_predictions([(named, new)], Path(__file__).parent / "images" / "explanation.png")
