"""Values worked out by hand, for every representation but trees."""

import numpy as np
import pytest
from support import notes_at, random_notes, tune_of

from encoders.midi import write_midi
from encoders.registry import make_encoder
from encoders.representations import note_context_layout as layout
from encoders.settings import EncoderSettings
from groovetree import encode, read

KICK, SNARE = 2, 4
SCHEMES = ["midi_like", "remi", "structured", "tsd"]


def encoder(name, **settings):
    return make_encoder(EncoderSettings(encoder=name, **settings))


@pytest.mark.parametrize(
    ("name", "frames", "first", "length"), [("roll30", 60, 16, 3), ("roll50", 100, 28, 5)]
)
def test_a_note_fills_its_frames(name, frames, first, length):
    # At 120 bpm a bar is 2 s. Frames start 62.5 ms early, so beat 2 is 562.5 ms in.
    [(values, seconds)] = encode(notes_at([1], 36, 90, duration=0.2), name)
    expected = np.zeros((frames, 22))
    expected[first : first + length, KICK] = 90
    assert values == pytest.approx(expected / 127)
    assert seconds[[0, frames // 2]] == pytest.approx([-0.0625, 0.9375])


def test_a_soft_hit_shows_through_a_loud_one_that_still_sounds():
    notes = notes_at([0, 0.001, 0.125], 38, [100, 60, 20], duration=[2, 2, 0.08])
    [(values, _)] = encode(notes, "roll50")
    assert 127 * values[2:9, SNARE] == pytest.approx([0, 100, 100, 100, 20, 20, 0])


def test_a_roll_is_stored_as_runs_that_go_on_over_bar_lines():
    notes = notes_at([3, 11], 60, duration=6, instrument="pitched")
    assert encoder("roll50").encode(notes).values.nbytes < 150
    assert [values.any(1).sum() for values, _ in encode(notes, "roll50", bars=2)] == [122, 150]


def test_note_tuples():
    [(values, seconds)] = encode(
        notes_at([0, 1, 40], [36, 38, 36], 127, duration=0.5), "note_tuple", bars=16
    )
    assert values[:, :22].argmax(1).tolist() == [KICK, SNARE, KICK]
    assert values[:, 22:].tolist() == [[1, 0.25, 0], [1, 0.25, 0.5], [1, 0.25, 4]]
    assert seconds.tolist() == [0, 0.5, 20]


def bars_of_tokens(name, notes):
    tokens = encoder(name, instrument=notes.instrument)
    encoded = tokens.encode(notes)
    bars = np.split(encoded.values, encoded.bar_starts[1:-1])
    return [[tokens.names[token] for token in bar] for bar in bars]


def test_remi_bars_keep_triplets_and_anticipations():
    bars = bars_of_tokens("remi", notes_at([4, 4 + 2 / 3, 7.98], [22, 26, 36], 127, duration=0.25))
    rest = ["Velocity_127", "Duration_0.3.12"]
    assert bars == [
        [],
        ["Bar_None", "Position_0", "PitchDrum_22", *rest, "Position_8", "PitchDrum_26", *rest],
        ["Bar_None", "Position_0", "PitchDrum_36", *rest],
    ]


@pytest.mark.parametrize("name", SCHEMES)
def test_each_hit_is_a_token_of_its_own_bar(name):
    notes = random_notes(3, hits=400)
    kit_pitch = [{35: 36, 70: 42}.get(pitch, pitch) for pitch in notes.pitch.tolist()]
    found = [
        (bar, int(token.split("_")[1]))
        for bar, tokens in enumerate(bars_of_tokens(name, notes))
        for token in tokens
        if token.startswith(("PitchDrum", "DrumOn"))
    ]
    assert found == list(zip(notes.bar.tolist(), kit_pitch, strict=True))


def test_remi_counts_positions_from_the_real_bar_lines():
    bars = bars_of_tokens("remi", tune_of([60, 62, 64, 65], metre=(3, 4)))
    assert [[t for t in bar if t.startswith(("Bar", "Pos", "Pitch"))] for bar in bars] == [
        [
            "Bar_None",
            "Position_0",
            "Pitch_60",
            "Position_12",
            "Pitch_62",
            "Position_24",
            "Pitch_64",
        ],
        ["Bar_None", "Position_0", "Pitch_65"],
    ]


@pytest.mark.parametrize("steps", [100, 50, 20, 10, 5, 2, 1])
@pytest.mark.parametrize("bins", [0, 32])
def test_the_performance_vocabulary_follows_the_papers_formula(steps, bins):
    events = encoder("performance", steps_per_second=steps, velocity_bins=bins)
    assert events.spec.vocabulary == len(events.names) == 2 * 88 + steps + bins + 2


def test_performance_events_split_long_shifts_and_end_or_are_cut():
    tune, settings = tune_of([60, 21], [5, 1]), {"steps_per_second": 10, "velocity_bins": 4}
    [(ids, _)] = encode(tune, "performance", **settings)
    names = encoder("performance", **settings).names
    assert [names[event] for event in ids] == [
        *("Velocity_3", "NoteOn_60", "TimeShift_10", "TimeShift_10", "TimeShift_5", "NoteOff_60"),
        *("Velocity_3", "NoteOn_21", "TimeShift_5", "NoteOff_21", "END"),
    ]
    assert encode(tune, "performance", max_events=3, **settings)[0][0].tolist() == ids[:3].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_a_decoded_melody_is_within_ten_milliseconds(seed, tmp_path):
    random = np.random.default_rng(seed)
    tune = tune_of(random.integers(21, 109, 300), random.uniform(0.1, 4, 300), bpm=97)
    events = encoder("performance", instrument="pitched", velocity_bins=32)
    write_midi(events.decode(events.encode(tune).values), tmp_path / "again.mid")
    again = read(tmp_path / "again.mid")
    assert again.pitch.tolist() == tune.pitch.tolist()
    assert again.onset_seconds == pytest.approx(tune.onset_seconds, abs=0.01)
    assert again.end_seconds == pytest.approx(tune.end_seconds, abs=0.01)
    assert again.velocity.astype(int) == pytest.approx(tune.velocity, abs=2)


def test_the_beat_grid_shares_a_late_hit_between_two_slots():
    [(values, _)] = encode(notes_at([0, 1 + 1 / 24], [35, 39], [120, 40]), "beat_grid")
    velocity, presence = values[:, :-4].reshape(4, 2, 12, 13).swapaxes(0, 1)
    assert np.argwhere(presence).tolist() == [[0, 1, 0], [1, 1, 1], [1, 2, 1]]
    assert presence[presence > 0] == pytest.approx([1, 0.5, 0.5], abs=0.01)
    assert velocity[presence > 0] / 0.65 == pytest.approx([1.5, 0.25, 0.25], abs=0.01)
    assert values[:, -4:].tolist() == np.eye(4).tolist()


def test_a_note_knows_what_it_repeats():
    # The second bar is the first a step up, and the third is the first again.
    [(values, _)] = encode(tune_of([60, 64, 62, 65, 60, 64], metre=(2, 4)), "note_context")
    last = values[-1]
    assert last[layout.INTERVAL : layout.LENGTH].argmax() == 12 + 4
    one_bar_back, two_bars_back = last[layout.ECHO : layout.ECHO + 8].reshape(2, 4).tolist()
    assert (one_bar_back, two_bars_back) == ([1, 1, 0, 1], [1, 1, 1, 1])
    assert last[layout.REPEAT] == pytest.approx(np.log(1 + 2) / 2)
    assert not values[0, layout.ECHO :].any()
