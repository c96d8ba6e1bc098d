import zipfile
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lead_sheets import ending, note, score
from support import call

from encoders.errors import InputError
from encoders.reading.lead_sheet import melody
from encoders.reading.repeats import Bracket, Signs, played_order
from groovetree import read

START = '<barline location="left"><repeat direction="forward"/></barline>'
END = '<barline location="right"><repeat direction="backward"/></barline>'
CHORD_SYMBOL = "<harmony><root><root-step>F</root-step></root><kind>major</kind></harmony>"


def played(notes):
    return "".join("C.D.EF.G.A.B"[pitch % 12] for pitch in notes.pitch)


def test_ties_join_and_chord_symbols_are_not_notes(tmp_path):
    first = CHORD_SYMBOL + note("C", 1) + note("D", 1, '<tie type="start"/>')
    notes = read(
        score(tmp_path / "a.xml", first, note("D", 1, '<tie type="stop"/>') + note("D", 1))
    )
    assert (played(notes), notes.duration_beats.tolist()) == ("CDD", [1, 2, 1])
    assert (notes.instrument, str(notes.metres[0])) == ("pitched", "2/4")


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ([note("C"), START + note("D"), note("E") + END, note("F")], "CDEDEF"),
        ([note("C") + END, note("D") + END], "CCDD"),
        ([note("C") + END.replace("/>", ' times="12"/>')], "C" * 12),
        ([note("C"), ending("1, 3", note("D"), True), ending("2, 4", note("E"), True)], "CDCE" * 2),
        ([START + note("C"), note("D")], "CD"),
        ([note("C"), ending(1, note("D"), True), ending(2, note("E")), note("F") + END], "CDCEFF"),
        ([note("C"), ending("1, 2", note("D"), True), ending(3, note("E"))], "CDCDCE"),
        ([note("C"), ending(1, note("D")), note("E") + END, ending(2, note("F"))], "CDECF"),
        ([note("C"), ending(1, note("D"), True), ending(3, note("E"))], "CDCE"),
        ([note("C"), ending(2, note("D"), True), ending(2, note("E"))], "CDCE"),
        ([note("C"), ending(1, note("D")), ending(2, note("E"))], "CDE"),
        ([note("C"), ending(1, note("D"), True), note("E")], "CDCE"),
    ],
)
def test_repeats_are_played_out(tmp_path, bars, expected):
    notes = read(score(tmp_path / "a.musicxml", *bars))
    assert played(notes) == expected
    assert notes.onset_beats.tolist() == list(range(0, 2 * len(expected), 2))


def test_a_pick_up_ends_its_bar_each_time(tmp_path):
    notes = read(score(tmp_path / "a.xml", note("G", 1), note("C"), note("D", 1) + END))
    assert (played(notes), notes.onset_beats.tolist()) == ("GCDGCD", [1, 2, 4, 5, 6, 8])


@settings(max_examples=500)
@given(
    st.lists(
        st.builds(Signs, st.booleans(), st.sampled_from([0, 0, 2, 3])), min_size=1, max_size=12
    ),
    st.sets(st.integers(0, 11)),
    st.lists(st.integers(1, 3), max_size=2),
)
def test_any_signs_come_to_an_end_and_play_every_measure(measures, starts, numbers):
    brackets = [Bracket(start, start + 1, numbers) for start in starts if start < len(measures)]
    order = list(islice(played_order(measures, brackets), 1000))
    assert set(order) == set(range(len(measures)))
    assert len(order) < 1000


def test_an_archive_is_read_whatever_its_container_says(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.MXL", "w") as archive:
        archive.writestr("META-INF/container.xml", "<container><rootfile full-path=" * 99)
        archive.write(score(tmp_path / "a.xml", note("E")), "Tune & more.xml")
    assert played(read(tmp_path / "a.MXL")) == "E"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<html></html>", "not a MusicXML score"),
        ("<score-part", "not valid XML"),
        ("PK..", "damaged"),
    ],
)
def test_what_is_no_score_is_refused(tmp_path, content, cause):
    (tmp_path / "a.mxl").write_text(content)
    with pytest.raises(InputError, match=f"a.mxl: .*{cause}"):
        read(tmp_path / "a.mxl")


def test_a_melody_is_the_top_line_of_whole_bars(tmp_path):
    chord = note("C") + note("E").replace("<pitch>", "<chord/><pitch>")
    notes = read(
        score(tmp_path / "a.xml", note("G", 1), chord, note("", 1) + note("D", 1), note("F"))
    )
    tune = melody(notes, 2)
    assert (played(tune), tune.onset_beats.tolist()) == ("ED", [0, 3])
    with pytest.raises(InputError, match="only 3 bars"):
        melody(notes, 4)


def test_the_command_converts_a_folder_and_overwrites_nothing(tmp_path):
    (tmp_path / "in" / "polka").mkdir(parents=True)
    score(tmp_path / "in" / "polka" / "long.xml", *[note("C")] * 20)
    score(tmp_path / "in" / "polka" / "long.musicxml", *[note("D")] * 20)
    score(tmp_path / "in" / "short.xml", note("C"))
    done = call("groovetree", "melodies", "in", "--to", "out", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "out/polka/long.mid\n")
    assert "short.xml: the tune has only 1 bars" in done.stderr
    assert "long.mid exists with other notes" in done.stderr
    assert played(read(tmp_path / "out" / "polka" / "long.mid")) == "D" * 16
