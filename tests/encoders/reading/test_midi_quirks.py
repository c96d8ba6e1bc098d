"""What real MIDI files do that the standard does not, or that few readers expect."""

import io

import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from midi_bytes import END, meta, notes_of, off, on, played, rows, smf, sysex, track

from encoders.errors import InputError
from encoders.midi import midi_bytes
from encoders.reading.reader import parse_notes
from encoders.trees.parser import parse

TUNE = [(0, 60), (1, 62), (2, 64)]
TUNE_ROWS = [(0, 0.25, 60), (1, 0.25, 62), (2, 0.25, 64)]
BEAT = [(n / 2, 42) for n in range(16)] + [(n, 38 if n % 2 else 36) for n in range(8)]
GS_RESET = sysex(0, "41 10 42 12 40 00 7f 00 41 f7")


@pytest.mark.parametrize(
    "chunks",
    [
        [track(*played(TUNE), end=b"")],
        [track(*played(TUNE), end=b""), b"\n"],
        [track(*played(TUNE), end=END[:2])],
        [track(*played(TUNE)), b"\n"],
        [track(*played(TUNE), extra_length=3)],
        [track(*played(TUNE), extra_length=-6)],
        [track(meta(0, 1, b"x"), extra_length=2), track(*played(TUNE))],
        [track(meta(0, 1, b"x"), extra_length=-2), track(*played(TUNE))],
        [b"XFIH\0\0\0\2ab", track(*played(TUNE))],
        [track(meta(0, 1, b"MTrk"), *played(TUNE))],
        [track((0.5, END), *played(TUNE))],
        [track(sysex(0, "43 10"), sysex(0.5, "90 3c", 0xF7), sysex(1, "f7", 0xF7), *played(TUNE))],
        [track((0, [0xB0, 7, 255]), (0, [0xF8]), (0.5, [0xD0, 5]), (0.5, [6]), *played(TUNE))],
        [track(meta(0, 0x59, [8, 0]), meta(0, 3, b"\x81\xff"), *played(TUNE))],
    ],
    ids=range(14),
)
def test_odd_framing_costs_no_note(chunks):
    assert rows(notes_of(*chunks)) == TUNE_ROWS


@pytest.mark.parametrize("between", [meta(0.5, 6, b"verse"), sysex(0.5, "7e 7f 09 01 f7")])
def test_running_status_outlives_other_events(between):
    events = on(0, 60), (0.25, [60, 0]), between, (1, [62, 80]), (1.25, [62, 0])
    assert rows(notes_of(track(*events))) == TUNE_ROWS[:2]


def test_a_velocity_above_127_is_the_loudest():
    notes = notes_of(track(on(0, 60, velocity=200), (1, [62, 139]), on(2, 64)))
    assert notes.velocity.tolist() == [127, 127, 80]


@pytest.mark.parametrize(
    ("events", "lengths"),
    [
        ([on(0, 60), on(1, 60), off(1.5, 60), off(2.5, 60)], [1.5, 1.5]),
        ([on(0, 60), on(0, 60), off(0.5, 60), on(2, 60), off(2.5, 60)], [0.5, 0.5, 0.5]),
        ([on(0, 60), on(20, 60), off(21, 60), on(22, 60), off(23, 60)], [0.25, 1, 1]),
        ([off(0, 60), on(1, 60), off(2, 60), off(3, 60), on(4, 60), off(6, 60)], [1, 2]),
        ([off(0, 60), on(0, 60), off(1, 60), on(1, 60)], [0, 0]),
        ([on(0, 60), on(1, 60), on(2, 60), off(3, 60)], [3, 2, 1]),
        ([on(0, 60), (0.5, [0xC0, 5]), off(1, 60)], [1]),
        ([on(0, 60), on(1, 60)], [0.25, 0.25]),
        ([on(0, 60), *played([(20, 60), (24, 60)], beats=1), off(60, 60)], [0.25, 1, 1]),
    ],
    ids=[
        *("overlap", "doubled", "stray", "stray offs", "off first", "restruck"),
        *("program", "no off", "cleared at the end"),
    ],
)
def test_every_note_on_is_a_note_and_a_stray_changes_no_other(events, lengths):
    assert notes_of(track(*events)).duration_beats.tolist() == lengths


def test_a_missing_track_is_refused():
    with pytest.raises(InputError, match="cut short, with 1 of its 2 tracks"):
        notes_of(track(*played(TUNE)), tracks=2)


def test_format_2_plays_each_pattern_from_the_next_bar_line():
    waltz = track(meta(0, 0x58, [3, 2]), *played(TUNE))
    notes = notes_of(waltz, track(*played(TUNE)), format=2)
    assert (notes.onset_beats.tolist(), str(notes.metres[0])) == ([0, 1, 2, 3, 4, 5], "3/4")


def test_of_two_tempi_on_one_tick_the_later_holds():
    tempi = [meta(0, 0x51, (60_000_000 // bpm).to_bytes(3)) for bpm in range(50, 101)]
    assert notes_of(track(*played(TUNE)), track(*tempi)).tempo.bpm.tolist() == [100]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Batería", "cp1252"), ("Batería", "utf-8"), ("爵士", "utf-8")]
)
def test_a_track_is_found_by_its_name_in_any_encoding(name, encoding):
    named = track(meta(0, 3, name.encode(encoding)), *played(TUNE))
    assert rows(notes_of(track(*played(BEAT, 9)), named, part=name)) == TUNE_ROWS


@pytest.mark.parametrize(
    ("set_up", "channel", "is_kit"),
    [
        ([], 9, True),
        ([], 8, False),
        ([(0, [0xB8, 0, 127])], 8, True),
        ([(0, [0xB8, 0, 120])], 8, True),
        ([(0, [0xB9, 0, 121])], 9, False),
        ([(0, [0xB9, 0, 0])], 9, True),
        ([GS_RESET, (0, [0xB8, 0, 127])], 8, False),
        ([sysex(0, "41 10 42 12 00 00 7f 00 01 f7"), (0, [0xB8, 0, 127])], 8, False),
        ([sysex(0, "41 10 42 12 40 1a 15 02 0f f7")], 10, True),
        ([sysex(0, "41 10 42 12"), sysex(0, "40 11 15 01 19 f7", 0xF7)], 0, True),
        ([sysex(0, "41 10 42 12 40 10 15 00 1b f7")], 9, False),
        ([sysex(0, "43 10 4c 08 03 07 02 f7")], 3, True),
    ],
    ids=range(12),
)
def test_a_kit_may_be_on_any_channel(set_up, channel, is_kit):
    notes = notes_of(track(*set_up), track(*played(TUNE, channel)), instrument="all")
    assert notes.is_drum.tolist() == [is_kit] * 3


def test_an_xg_kits_brushes_are_no_hi_hat():
    hits = played([(0, 26), (1, 42)], 9)
    assert notes_of(track(*hits)).pitch.tolist() == [26, 42]
    assert notes_of(track((0, [0xB9, 0, 127]), *hits)).pitch.tolist() == [38, 42]


@pytest.mark.parametrize(
    ("hits", "beats", "instrument"),
    [
        (BEAT, 0.5, "drums"),
        (BEAT[16:], 0.125, "drums"),
        ([(n / 2, 36 + step) for n, step in enumerate([0, 2, 4, 6, 2, 0, 6, 8])], 0.25, "pitched"),
        ([(n // 2, (40, 47)[n % 2]) for n in range(16)], 0.25, "pitched"),
    ],
    ids=["legato", "no hi-hat", "bass line", "power chords"],
)
def test_a_clip_on_channel_1_is_told_by_its_playing(hits, beats, instrument):
    assert notes_of(track(*played(hits, beats=beats))).instrument == instrument


BAND = (
    track(meta(0, 3, b"Keys"), (0, [0xC0, 4]), (0.5, [0xC0, 19]), *played(TUNE)),
    track(meta(0, 3, b"Bass"), (0, [0xC0, 33]), *played([(0.5, 36)])),
    track(*played([(1.5, 36)], 9)),
)


def test_a_whole_arrangement_keeps_parts_programs_and_drums():
    notes = notes_of(*BAND, instrument="all")
    for same in (notes, parse_notes(midi_bytes(notes), "a.mid", "all")):
        assert [same.part_names[part] for part in same.part] == ["Keys", "Bass", "Keys", "", "Keys"]
        assert same.program.tolist() == [4, 33, 19, 0, 19]
        assert same.is_drum.tolist() == [False, False, False, True, False]
        assert (same.remarks, same.left_out) == ((), 0)


def test_a_set_up_track_holds_until_a_tracks_own_program_change():
    notes = notes_of(track((0, [0xC0, 40])), track((1.5, [0xC0, 41]), *played(TUNE)))
    assert notes.program.tolist() == [40, 40, 41]


def test_each_default_says_what_it_left_out():
    assert "leaves out 4 pitched notes" in notes_of(*BAND).remarks[0]
    assert "leaves out 1 drum hit" in notes_of(*BAND, instrument="pitched").remarks[0]


def test_a_note_rings_until_the_pedal_rises_or_it_is_struck_again():
    pedal = track((0.1, [0xB0, 64, 127]), (3, [0xB0, 64, 0]))
    notes = notes_of(pedal, track(*played([(0, 60), (1, 64), (2, 60), (4, 67)])))
    assert notes.sustained_beats.tolist() == [2, 2, 1, 0.25]
    assert notes.duration_beats.tolist() == [0.25] * 4


def test_a_doubled_track_has_the_trees_of_a_single_one():
    drums = track(*played(BEAT, 9))
    single, doubled = notes_of(drums), notes_of(drums, drums)
    assert len(doubled) == 2 * len(single)
    assert parse(doubled).nodes.tolist() == parse(single).nodes.tolist()


_DATA, _CHANNEL = st.integers(0, 127), st.sampled_from([0, 1, 9])
_MESSAGES = st.one_of(
    st.builds(mido.Message, st.just("note_on"), channel=_CHANNEL, note=_DATA, velocity=_DATA),
    st.builds(mido.Message, st.just("note_off"), channel=_CHANNEL, note=_DATA),
    st.builds(mido.Message, st.just("program_change"), channel=_CHANNEL, program=_DATA),
    st.builds(mido.Message, st.just("aftertouch"), channel=_CHANNEL, value=_DATA),
    st.builds(mido.Message, st.just("pitchwheel"), channel=_CHANNEL),
    st.builds(mido.Message, st.just("sysex"), data=st.lists(_DATA, max_size=200)),
    st.builds(mido.MetaMessage, st.just("marker"), text=st.text("aÿ\x90", max_size=4)),
)
_DELTAS = st.sampled_from([0, 0, 1, 127, 128, 2**14, 2**21])


@given(st.lists(st.lists(st.tuples(_DELTAS, _MESSAGES), max_size=30), min_size=1, max_size=3))
def test_any_file_gives_midos_note_ons(tracks):
    file = mido.MidiFile(ticks_per_beat=30000)
    file.add_track().append(mido.Message("note_on", note=1, velocity=1))
    expected = [(0, 1, 1)]
    for events in tracks:
        file.tracks.append(mido.MidiTrack(message.copy(time=delta) for delta, message in events))
        ticks = np.cumsum([delta for delta, _ in events]).tolist()
        expected += [
            (tick, message.note, message.velocity)
            for tick, (_, message) in zip(ticks, events, strict=True)
            if message.type == "note_on" and message.velocity
        ]
    file.save(file=(stream := io.BytesIO()))
    notes = parse_notes(stream.getvalue(), "a.mid", "all")
    found = np.c_[np.rint(notes.onset_beats * 30000), notes.pitch, notes.velocity]
    assert list(map(tuple, found.tolist())) == sorted(expected)


RICH = smf(track(GS_RESET, meta(0, 0x58, [3, 2, 0, 0]), (0, [0xB0, 64, 99])), *BAND)


@settings(max_examples=1000)
@given(
    st.lists(
        st.tuples(st.integers(4, len(RICH)), st.integers(0, 2), st.binary(max_size=3)), max_size=5
    )
)
def test_any_damage_gives_notes_or_a_refusal(edits):
    content = bytearray(RICH)
    for place, removed, inserted in edits:
        content[place : place + removed] = inserted
    try:
        notes = parse_notes(bytes(content), "a.mid", "all")
    except InputError:
        return
    assert (notes.sustained_beats >= notes.duration_beats).all()
    assert notes.duration_beats.min() >= 0
    assert max(notes.pitch.max(), notes.velocity.max(), notes.program.max()) <= 127
