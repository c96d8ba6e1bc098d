"""Values worked out by hand, for rolls, tuples and tokens."""

import numpy as np
import pytest
from support import notes_at, random_notes

from encoders.settings import EncoderSettings
from encoders.errors import InputError
from encoders.registry import make_encoder

KICK, SNARE = 2, 4
SCHEMES = ["midi_like", "remi", "structured", "tsd"]


def encoder(name):
    return make_encoder(EncoderSettings(encoder=name))


@pytest.mark.parametrize(
    ("name", "frames", "first", "length"), [("roll30", 60, 16, 3), ("roll50", 100, 28, 5)]
)
def test_a_note_fills_its_frames(name, frames, first, length):
    # At 120 bpm a bar is 2 s. Frames start 62.5 ms early, so beat 2 is 562.5 ms in.
    roll = encoder(name).encode(notes_at([1], 36, 90, duration=0.2))
    expected = np.zeros((frames, 22))
    expected[first : first + length, KICK] = 90
    assert roll.values.tolist() == expected.tolist()
    assert roll.positions[[0, frames // 2]] == pytest.approx([-0.0625, 0.9375])


def test_a_soft_hit_shows_through_a_loud_one_that_still_sounds():
    notes = notes_at([0, 0.001, 0.125], 38, [100, 60, 20], duration=[2, 2, 0.08])
    assert encoder("roll50").encode(notes).values[2:9, SNARE].tolist() == [
        0,
        100,
        100,
        100,
        20,
        20,
        0,
    ]


def test_an_endless_roll_is_refused():
    with pytest.raises(InputError, match="24 hours"):
        encoder("roll50").encode(notes_at([0, 100_000], bpm=10))


def test_note_tuples():
    encoded = encoder("note_tuple").encode(notes_at([0, 1, 40], [36, 38, 36], 127, duration=0.5))
    assert encoded.values[:, :22].argmax(1).tolist() == [KICK, SNARE, KICK]
    assert encoded.values[:, 22:].tolist() == [[1, 0.25, 0], [1, 0.25, 0.5], [1, 0.25, 4]]
    assert encoded.positions.tolist() == [0, 0.5, 20]


def bars_of_tokens(name, notes):
    tokens = encoder(name)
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
