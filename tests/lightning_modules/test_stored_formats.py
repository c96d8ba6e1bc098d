"""What a release has stored must still open and mean the same. Add values here; never edit them."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import notes_at, random_notes

from datamodules.likeness.signatures import signatures
from lightning_modules.saved_model import SavedModel
from lightning_modules.settings import RunSettings

# fmt: off
DEFAULTS = {
    "encoder": "lrt_tbpe", "timing_weight": 30, "token_grid": 12, "bars": 4, "batch_size": 64,
    "class_balance": 0.5, "track_balance": 0.5, "data_fraction": 1, "fraction_of": "windows",
    "network": "transformer", "layers": 4, "width": 64, "heads": 2, "feedforward": 32,
    "dropout": 0.1, "pooling": "last", "head": "stable", "steps": 1000, "learning_rate": 0.004,
    "weight_decay": 0.01, "schedule": "one_cycle", "decay_epochs": 50, "checks": 20,
    "patience": None, "average_weights": True, "precision": "auto",
    "instrument": "drums", "grammar": "", "steps_per_second": 100, "velocity_bins": 0,
    "max_events": 200, "hop": 1, "loss_balance": 1, "transpose": 0, "vary_playing": 0,
    "vary_kit": 0, "vary_bars": 0, "swap_parts": 0, "programmed": 0, "generated_loops": 0,
    "members": 1, "embedding": 64, "input_dropout": 0, "tempo": True, "keep": "best",
    "calibrate": False, "double_time": 0,
}
# fmt: on


def test_no_default_has_changed():
    assert RunSettings().model_dump(include=set(DEFAULTS)) == DEFAULTS


@pytest.mark.parametrize(("name", "expected"), [("transformer_v1", 0.82428), ("lstm_v1", 0.27946)])
def test_stored_models_give_the_same_probabilities(name, expected):
    """These two have random weights."""
    model = SavedModel.load(Path(__file__).parents[1] / "stored" / f"{name}.safetensors")
    _, [[first, _]] = model.predict_windows([notes_at([0, 1, 2.5, 4], [36, 38, 42, 36])])
    assert first == pytest.approx(expected, abs=1e-4)


def test_a_model_of_version_1_knows_its_digests_and_can_be_saved_again(tmp_path):
    model = SavedModel.load(Path(__file__).parents[1] / "stored" / "lstm_v1.safetensors")
    seen, other = notes_at([0, 1]), notes_at([0, 2])
    replace(model, seen_tracks=frozenset([seen.digest])).save(tmp_path / "again")
    assert SavedModel.load(tmp_path / "again").has_seen([seen, other]) == [True, False]


def test_stored_signatures_are_still_computed_the_same_way():
    steps = np.arange(90)
    onsets, pitches = (steps + steps**2 % 7 / 8) / 2, 60 + steps**3 % 13
    tracks = [notes_at(onsets, pitches, v, instrument="pitched") for v in (80, 30 + steps**2 % 89)]
    assert hashlib.sha256(signatures(tracks).tobytes()).hexdigest()[:16] == "4c06871e31720f2d"


def test_a_stored_blend_gives_the_same_answers():
    """It fails if a profile's columns change, which would make users' models answer wrongly."""
    model = SavedModel.load(Path(__file__).parents[1] / "stored" / "blend_v2.safetensors")
    tracks = [random_notes(seed, instrument="all") for seed in (100, 101)]
    assert model.predict_windows(tracks)[1][:, 0] == pytest.approx([0.98332, 0.01794], abs=1e-4)
