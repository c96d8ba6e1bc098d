import pytest
from support import tune_of

from datamodules.windows import cut_windows
from encoders.representations.hand_features import window_features


def test_the_likeness_of_bars():
    # Bars 1 and 3 are the same. Bar 2 has their rhythm, and one of their two pitches.
    tune = tune_of([60, 64, 60, 65, 60, 64], metre=(2, 4))
    [features] = window_features([tune], cut_windows([tune], 8))
    rhythm, pitch = features[:3], features[37:40]
    assert (rhythm.tolist(), pitch) == ([1, 1, 0], pytest.approx([1 / 3, 1, 0]))
