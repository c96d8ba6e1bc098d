import numpy as np
import pytest
from support import random_notes, tune_of

from datamodules.window_datamodule import WindowDataModule
from encoders.errors import UsageError
from encoders.registry import make_encoder
from tune.definition.study_files import load_settings, load_study


def encoder(name="remi", instrument="pitched", **settings):
    return make_encoder(load_settings({"encoder": name, "instrument": instrument} | settings))


def test_miditoks_settings_reach_it_and_tokens_stay_in_their_bars():
    own = encoder(
        miditok={
            "use_tempos": True,
            "use_time_signatures": False,
            "use_velocities": False,
            "beat_res": {(0, 4): 2},
        }
    )
    encoded = own.encode(tune_of([60, 62], beats=4, bpm=40))
    bars = [
        [own.names[n] for n in ids] for ids in np.split(encoded.values, encoded.bar_starts[1:-1])
    ]
    assert bars == [
        ["Bar_None", "Position_0", "Tempo_40.0", "Pitch_60", "Duration_4.0.2"],
        ["Bar_None", "Position_0", "Pitch_62", "Duration_4.0.2"],
    ]


def test_spans_of_beats_may_be_written_as_miditok_saves_them(tmp_path):
    (tmp_path / "own.yaml").write_text(
        "settings: {encoder: remi, miditok: {beat_res: {0_4: 8, 4_12: 4}}}"
    )
    settings = load_study(str(tmp_path / "own.yaml"), ["miditok.use_chords=true"]).settings
    config = make_encoder(settings).tokenizer.config
    assert (config.beat_res, config.use_chords) == ({(0, 4): 8, (4, 12): 4}, True)


@pytest.mark.parametrize("name", ["remi", "tsd", "midi_like", "structured"])
@pytest.mark.parametrize("instrument", ["drums", "pitched", "all"])
def test_every_note_gets_a_token(name, instrument):
    own = encoder(name, instrument, miditok={"num_velocities": 4})
    notes = random_notes(0, instrument=instrument)
    encoded = own.encode(notes)
    assert own._is_hit[encoded.values].sum() == len(notes)
    assert np.diff(encoded.bar_starts).min() > 0


@pytest.mark.parametrize(
    "wrong", [{"use_chord": True}, {"num_velocities": 500}, {"use_pitch_bends": True}]
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(UsageError, match=r"(?i)miditok"):
        encoder(miditok=wrong)


def test_merges_come_from_the_training_tracks_alone(demo):
    settings = load_settings({"encoder": "tsd", "bpe": 600})
    splits = {"train": np.arange(4), "validation": np.arange(4, 8)}
    merging, plain = (
        WindowDataModule(demo, settings, splits=splits).encoded.encoder,
        encoder("tsd", "drums"),
    )
    assert np.array_equal(
        merging.learnt["merges"], merging.learn(demo.notes_of(range(4)))["merges"]
    )
    assert not np.array_equal(
        merging.learnt["merges"], merging.learn(demo.notes_of(range(8)))["merges"]
    )
    merged, unmerged = (own.encode(demo.tracks[0].notes) for own in (merging, plain))
    assert len(merged.values) < len(unmerged.values) / 2
    assert merged.values.max() < merging.spec.vocabulary == 600
