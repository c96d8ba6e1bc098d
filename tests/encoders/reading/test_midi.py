import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import metre, notes_at, random_notes, save_midi, tempo

from encoders.errors import InputError
from encoders.midi import midi_bytes, write_midi
from encoders.reading.reader import MAX_FILE_BYTES, parse_notes
from encoders.trees.parser import parse
from groovetree import read


def test_seconds_follow_the_tempo_map(tmp_path):
    hits = [(0, 36), (2, 38), (4, 36), (5, 38)]
    notes = read(save_midi(tmp_path / "a.mid", hits, [(0, tempo(60)), (4, tempo(120))]))
    assert notes.onset_seconds.tolist() == [0, 2, 4, 4.5]
    assert notes.bar_lines_seconds.tolist() == [0, 4, 6]
    assert not notes.tempo.assumed


def test_a_file_without_tempo_or_metre_gets_midis_defaults(tmp_path):
    notes = read(save_midi(tmp_path / "a.mid", [(1, 36)], ticks_per_beat=96))
    assert (notes.onset_seconds[0], str(notes.metres[0]), notes.tempo.assumed) == (0.5, "4/4", True)


def test_a_hit_under_a_thirty_second_early_is_in_the_next_bar():
    notes = notes_at([3.875, 3.88, 7.9])
    assert notes.bar.tolist() == [0, 1, 2]
    assert notes.bar_lines_beats.tolist() == [0, 4, 8, 12]


def test_bar_lines_follow_the_metre_but_not_its_repetition(tmp_path):
    meta = [(0, metre(4, 4)), (1, metre(4, 4)), (4, metre(6, 8)), (40, metre(5, 4))]
    notes = read(save_midi(tmp_path / "a.mid", [(0, 36), (7, 36)], meta))
    assert notes.bar_lines_beats.tolist() == [0, 4, 7, 10]
    assert list(map(str, notes.metres)) == ["4/4", "6/8"]


def test_written_midi_reads_back(tmp_path):
    notes = random_notes(0)
    quantised = parse(notes).quantise(notes)
    write_midi(quantised, tmp_path / "a.mid")
    again = read(tmp_path / "a.mid")
    assert again.onset_beats == pytest.approx(quantised.onset_beats, abs=1e-9)
    assert sorted(zip(again.pitch, again.velocity, strict=True)) == sorted(
        zip(notes.pitch, notes.velocity, strict=True)
    )
    assert again.tempo.bpm == pytest.approx(notes.tempo.bpm, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hits": []}, "no notes"),
        ({"channel": 0}, "channel 10.*--track"),
        ({"meta": [(0, mido.MetaMessage("set_tempo", tempo=0))]}, "tempo of zero"),
        ({"meta": [(0, metre(0, 4))]}, "metre of 0/4"),
        ({"hits": [(0, 36), (190_000, 36)], "ticks_per_beat": 24}, "24 hours"),
        ({"hits": [(0, 36), (2**27, 36)], "ticks_per_beat": 1}, "50,000 bars"),
    ],
)
def test_unusable_music_is_refused_with_its_cause(tmp_path, options, cause):
    path = save_midi(tmp_path / "bad.mid", **{"hits": [(0, 36)]} | options)
    with pytest.raises(InputError, match=f"bad.mid: .*{cause}"):
        read(path, instrument="drums")


GOOD = midi_bytes(random_notes(1, hits=12))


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
        parse_notes(bytes(content), "a.mid")


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(GOOD) - 1), st.integers(0, 255)), max_size=4))
def test_a_corrupted_file_parses_or_is_refused(changes):
    content = bytearray(GOOD)
    for place, byte in changes:
        content[place] = byte
    try:
        notes = parse_notes(bytes(content), "a.mid")
        trees = parse(notes)
    except InputError:
        return
    assert np.isfinite(notes.onset_seconds).all()
    assert (trees.nodes["rule"][trees.leaf_of_hit] == 0).all()


def test_a_pick_up_in_a_metre_of_its_own_ends_a_whole_bar(tmp_path):
    meta = [(0, metre(1, 4)), (1, metre(3, 4)), (1, tempo(60))]
    notes = read(save_midi(tmp_path / "a.mid", [(0, 38), (1, 36), (4, 36)], meta))
    assert (notes.onset_beats.tolist(), notes.bar.tolist()) == ([2, 3, 6], [0, 1, 2])
    assert (list(map(str, notes.metres)), notes.tempo.start_beats.tolist()) == (["3/4"], [0, 3])
    assert notes.first_full_bar == 1


def test_a_riff_wrapper_is_taken_off():
    wrapped = b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + GOOD
    assert parse_notes(wrapped, "a.rmi").digest == parse_notes(GOOD, "a.mid").digest


BEAT = [(eighth / 2, 42) for eighth in range(8)] + [(0, 36), (1, 38), (2, 36), (3, 38)]
BASS = [(eighth / 2, pitch) for eighth, pitch in enumerate([38, 38, 42, 42, 36, 40, 42, 44])]


def band(path, *parts):
    """Each part is a name, a channel and its notes."""
    tracks = []
    for name, channel, hits in parts:
        title = [(0, mido.MetaMessage("track_name", name=name))]
        tracks += mido.MidiFile(save_midi(path, hits, title, channel=channel)).tracks
    mido.MidiFile(tracks=tracks).save(path)
    return path


@pytest.mark.parametrize(("name", "channel"), [("", 9), ("My DRUMS", 2), ("", 2)])
def test_the_drums_are_found_beside_a_bass_on_the_same_pitches(tmp_path, name, channel):
    path = band(tmp_path / "a.mid", ("Low", 1, BASS), (name, channel, BEAT))
    drums, bass = read(path), read(path, instrument="pitched")
    assert (drums.instrument, len(drums), len(bass)) == ("drums", len(BEAT), len(BASS))
    assert any("taken to" in remark for remark in drums.remarks) == (channel != 9)


def test_a_track_is_chosen_by_name_or_number(tmp_path):
    path = band(tmp_path / "a.mid", ("Low", 1, BASS), ("Steel Drums", 2, [(0, 60)]))
    assert read(path).instrument == "pitched"
    assert len(read(path, instrument="drums", track=" low")) == len(BASS)
    assert read(path, instrument="drums", track="2").pitch.tolist() == [60]
    with pytest.raises(InputError, match=r"no track 'kit'.*1: Low, 2: Steel Drums"):
        read(path, track="kit")


@pytest.mark.parametrize("names", [("Kick Drum", "Snare", "Hi-hat"), ("", "", "")])
def test_a_kit_spread_over_tracks_is_read_whole(tmp_path, names):
    parts = [
        (name, 0, [hit for hit in BEAT if hit[1] == pitch])
        for name, pitch in zip(names, (36, 38, 42), strict=True)
    ]
    path = band(tmp_path / "a.mid", *parts)
    assert len(read(path, instrument="drums")) == len(BEAT)
    assert len(read(path, track="1, 2")) == 4


@pytest.mark.parametrize(("name", "pitch"), [("Kit Carson", 72), ("Little Drummer Boy", 50)])
def test_a_title_does_not_make_a_tune_into_drums(tmp_path, name, pitch):
    assert read(band(tmp_path / "a.mid", (name, 0, [(0, pitch)]))).instrument == "pitched"
