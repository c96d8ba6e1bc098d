import io

import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import metre, notes_at, random_notes, save_midi, tempo

from encoders.errors import InputError
from encoders.midi import MAX_FILE_BYTES, read_midi, read_midi_stream, to_score, write_midi
from encoders.parser import parse


def test_seconds_follow_the_tempo_map(tmp_path):
    hits = [(0, 36), (2, 38), (4, 36), (5, 38)]
    notes = read_midi(save_midi(tmp_path / "a.mid", hits, [(0, tempo(60)), (4, tempo(120))]))
    assert notes.onset_seconds.tolist() == [0, 2, 4, 4.5]
    assert notes.bar_lines_seconds.tolist() == [0, 4, 6]
    assert not notes.tempo.assumed


def test_a_file_without_tempo_or_metre_gets_midis_defaults(tmp_path):
    notes = read_midi(save_midi(tmp_path / "a.mid", [(1, 36)], ticks_per_beat=96))
    assert (notes.onset_seconds[0], str(notes.metres[0]), notes.tempo.assumed) == (0.5, "4/4", True)


def test_a_hit_under_a_thirty_second_early_is_in_the_next_bar():
    notes = notes_at([3.875, 3.88, 7.9])
    assert notes.bar.tolist() == [0, 1, 2]
    assert notes.bar_lines_beats.tolist() == [0, 4, 8, 12]


def test_bar_lines_follow_the_metre_but_not_its_repetition(tmp_path):
    meta = [(0, metre(4, 4)), (1, metre(4, 4)), (4, metre(6, 8)), (40, metre(5, 4))]
    notes = read_midi(save_midi(tmp_path / "a.mid", [(0, 36), (7, 36)], meta))
    assert notes.bar_lines_beats.tolist() == [0, 4, 7, 10]
    assert list(map(str, notes.metres)) == ["4/4", "6/8"]


def test_written_midi_reads_back(tmp_path):
    notes = random_notes(0)
    quantised = parse(notes).quantise(notes)
    write_midi(quantised, tmp_path / "a.mid")
    again = read_midi(tmp_path / "a.mid")
    assert again.onset_beats == pytest.approx(quantised.onset_beats, abs=1e-9)
    assert sorted(zip(again.pitch, again.velocity, strict=True)) == sorted(
        zip(notes.pitch, notes.velocity, strict=True)
    )
    assert again.tempo.bpm == pytest.approx(notes.tempo.bpm, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hits": []}, "no notes"),
        ({"note_offs": False}, "note-off"),
        ({"channel": 0}, "channel 10"),
        ({"meta": [(0, mido.MetaMessage("set_tempo", tempo=0))]}, "tempo of zero"),
        ({"meta": [(0, metre(0, 4))]}, "metre of 0/4"),
        ({"hits": [(0, 36), (2**27, 36)], "ticks_per_beat": 1}, "50,000 bars"),
    ],
)
def test_unusable_music_is_refused_with_its_cause(tmp_path, options, cause):
    path = save_midi(tmp_path / "bad.mid", **{"hits": [(0, 36)]} | options)
    with pytest.raises(InputError, match=f"bad.mid: .*{cause}"):
        read_midi(path)


GOOD = to_score(random_notes(1, hits=12)).dumps_midi()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><html>", "not a standard MIDI file.*DOCTYPE"),
        (GOOD[:60], "cut short"),
        (GOOD[:12] + b"\xe7\x28" + GOOD[14:], "SMPTE"),
        (GOOD[:12] + b"\0\0" + GOOD[14:], "zero ticks"),
        (GOOD + bytes(MAX_FILE_BYTES), "limit of 16 MB"),
    ],
    ids=range(6),
)
def test_unusable_bytes_are_refused_with_their_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_midi_stream(io.BytesIO(content))


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(GOOD) - 1), st.integers(0, 255)), max_size=4))
def test_a_corrupted_file_parses_or_is_refused(changes):
    content = bytearray(GOOD)
    for place, byte in changes:
        content[place] = byte
    try:
        notes = read_midi_stream(io.BytesIO(content))
        trees = parse(notes)
    except InputError:
        return
    assert np.isfinite(notes.onset_seconds).all()
    assert (trees.nodes["rule"][trees.leaf_of_hit] == 0).all()
