"""Draws docs/images/prediction.png: the shipped model on two generated grooves, end to end."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import groovetree
from encoders.notes import Notes
from groovetree.display.prediction_plot import plot_predictions

tracks = {track.name: track.notes for track in groovetree.load_corpus("demo").tracks}
rock, latin = tracks["rock_1.mid"], tracks["latin_1.mid"]
latin = replace(latin, onset_beats=latin.onset_beats + 4 * rock.bar_count)
columns = ("onset_beats", "duration_beats", "pitch", "velocity")
both = Notes.arrange(*(np.append(getattr(rock, c), getattr(latin, c)) for c in columns), rock.tempo)

[prediction] = groovetree.predict(both)
named = replace(prediction, file="a generated track that turns from rock to latin")
plot_predictions([(named, both)], Path(__file__).parent / "images" / "prediction.png")
