"""MusicXML beyond a lead sheet: staves, parts, marks and drums. A duration of 4 is a beat."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from midi_bytes import rows

from encoders.errors import InputError
from encoders.reading.reader import parse_notes

TIME = "<divisions>4</divisions><time><beats>2</beats><beat-type>4</beat-type></time>"
BACK = "<backup><duration>8</duration></backup>"
START, STOP = '<tie type="start"/>', '<tie type="stop"/>'
TAB = "<attributes><clef number='{}'><sign>TAB</sign></clef></attributes>"
LOWER = "<staff>2</staff>"
WALTZ = "<attributes><time><beats>3</beats><beat-type>4</beat-type></time></attributes>"
REPEAT = "<barline location='{}'><repeat direction='{}'/></barline>"


def note(step, duration=8, more="", attributes=""):
    pitch = f"<pitch><step>{step}</step><octave>4</octave></pitch>" if step else "<rest/>"
    return f"<note {attributes}>{pitch}<duration>{duration}</duration>{more}</note>"


def mark(content, sound=""):
    return f"<direction><direction-type>{content}</direction-type>{sound}</direction>"


def xml(*parts, listing=""):
    names = "".join(f"<score-part id='{n}'>{listing}</score-part>" for n in range(len(parts)))
    body = "".join(
        f"<part id='{n}'><measure><attributes>{TIME}</attributes>"
        f"{'</measure><measure>'.join(measures)}</measure></part>"
        for n, measures in enumerate(parts)
    )
    return f"<score-partwise><part-list>{names}</part-list>{body}</score-partwise>"


def read(*parts, listing="", instrument=None):
    return parse_notes(xml(*parts, listing=listing).encode(), "a.xml", instrument)


CASES = {
    "two staves": (
        [[note("G", 8, "<staff>1</staff>") + BACK + note("C", 8, "<staff>2</staff>")]],
        [(0, 2, 60), (0, 2, 67)],
    ),
    "tablature on a second staff": (
        [[TAB.format(2) + note("C") + BACK + note("C", 8, "<staff>2</staff>")]],
        [(0, 2, 60)],
    ),
    "tablature as a part": ([[note("C")], [TAB.format(1) + note("C")]], [(0, 2, 60)]),
    "tablature of its own": ([[note("C")], [TAB.format(1) + note("D")]], [(0, 2, 60), (0, 2, 62)]),
    "a bass in tablature under chords": (
        [[note("C") + note("E", 8, "<chord/>")], [TAB.format(1) + note("C")]],
        [(0, 2, 60), (0, 2, 60), (0, 2, 64)],
    ),
    "a whole first bar before a longer one": (
        [[note("C"), WALTZ + note("D", 12), note("E", 12)]],
        [(0, 2, 60), (2, 3, 62), (5, 3, 64)],
    ),
    "half-filled bars beside a resting part": (
        [[note("C"), note("D", 4), note("E", 4)], [note("")] * 3],
        [(0, 2, 60), (2, 1, 62), (4, 1, 64)],
    ),
    "a bar-repeat sign": (
        [[note("C"), "<attributes><measure-style><measure-repeat type='start'>1</measure-repeat>"
          "</measure-style></attributes>" + note("")]],
        [(0, 2, 60), (2, 2, 60)],
    ),
    "a spoken note in a song": (
        [[note("C"), "<note><unpitched/><duration>8</duration></note>"]],
        [(0, 2, 60), (2, 2, 71)],
    ),
    "ties in unison": ([[note("C", 8, START), note("C", 8, STOP)]] * 2, [(0, 4, 60)] * 2),
    "a tie that another part crosses": (
        [[note("C", 8, START), note("C", 8, STOP)], [note("", 4) + note("C", 4)]],
        [(0, 4, 60), (1, 1, 60)],
    ),
    "a tie that another voice crosses": (
        [
            [
                note("C", 8, START) + BACK + note("", 4) + note("C", 4, "<voice>2</voice>"),
                note("C", 8, STOP),
            ]
        ],
        [(0, 4, 60), (1, 1, 60)],
    ),
    "a tie into another voice": (
        [[note("C", 8, START), note("C", 8, STOP + "<voice>2</voice>")]],
        [(0, 4, 60)],
    ),
    "a short part": ([[note("C")], [note("E"), note("F")]], [(0, 2, 60), (0, 2, 64), (2, 2, 65)]),
    "an over-full bar": (
        [[note("C"), note("D", 9), note("E")]],
        [(0, 2, 60), (2, 2.25, 62), (4.25, 2, 64)],
    ),
    "an overlong rest": (
        [[note("C"), note("", 16), note("E")]],
        [(0, 2, 60), (4, 2, 64)],
    ),
    "a closing forward": (
        [[note("C", 4) + "<forward><duration>4</duration></forward>", note("D")]],
        [(0, 1, 60), (2, 2, 62)],
    ),
    "a repeat in mid-measure": (
        [[note("C", 4), note("D", 4) + REPEAT.format("middle", "backward") + note("E", 4)]],
        [(1, 1, 60), (2, 1, 62), (3, 1, 60), (4, 1, 62), (5, 1, 64)],
    ),
    "a repeat between the halves of a bar": (
        [
            [
                note("C"),
                note("D", 4),
                REPEAT.format("left", "forward") + note("E", 4),
                note("F", 4) + REPEAT.format("right", "backward"),
            ]
        ],
        [(0, 2, 60), (2, 1, 62), (3, 1, 64), (4, 1, 65), (5, 1, 64), (6, 1, 65)],
    ),
    "hidden and slash notes": (
        [[note("C", 4, "", "print-object='no'") + note("B", 4, "<notehead>slash</notehead>"),
          note("D")]],
        [(2, 2, 62)],
    ),
    "a bass clarinet": (
        [["<attributes><transpose><chromatic>-2</chromatic><octave-change>-1</octave-change>"
          "</transpose></attributes>" + note("D")]],
        [(0, 2, 48)],
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_score_sounds_as_it_is_written(case):
    parts, expected = CASES[case]
    assert rows(read(*parts)) == expected


def test_an_over_full_bar_keeps_its_bar_lines():
    notes = read([note("C"), note("D", 9), note("E")])
    assert notes.bar_lines_beats.tolist() == [0, 2, 4.25, 6.25]


def metronome(number, dot=""):
    return f"<metronome><beat-unit>quarter</beat-unit>{dot}<per-minute>{number}</per-minute></metronome>"  # noqa: E501


@pytest.mark.parametrize(
    ("measures", "tempi"),
    [
        (["<sound tempo='90'/>" + note("C", 4) + "<sound tempo='50'/>" + note("D", 4)],
         [(0, 90), (1, 50)]),
        ([mark(metronome("c. 60", "<beat-unit-dot/>")) + note("C")], [(0, 90)]),
        ([mark(metronome(60), "<sound tempo='70'/>") + note("C")], [(0, 70)]),
        ([mark(metronome("")) + note("C"), "<sound tempo='60'/>" + note("D")], [(0, 120), (2, 60)]),
        ([note("C", 4), "<sound tempo='60'/>" + note("D")], [(0, 60)]),
        (["<sound tempo='90'/>" + note("C"), REPEAT.format("left", "forward") + note("C"),
          "<sound tempo='60'/>" + note("D") + REPEAT.format("right", "backward")],
         [(0, 90), (4, 60), (6, 90), (8, 60)]),
    ],
    ids=["mid-bar", "dotted", "sound wins", "late", "after an upbeat", "repeated"],
)  # fmt: skip
def test_every_tempo_holds_from_where_it_stands(measures, tempi):
    tempo = read(measures).tempo
    assert list(zip(tempo.start_beats, tempo.bpm, strict=True)) == tempi


def test_dynamics_are_velocities_in_every_voice():
    soft, accent = mark("<dynamics><p/></dynamics>"), mark("<dynamics><sfz/></dynamics>")
    upper = note("G", 4) + note("G", 4)
    notes = read(
        [
            upper + BACK + note("C", 4) + soft + note("C", 4),
            accent + note("D", 4) + note("D", 4),
            "<sound dynamics='100'/>" + note("E", 4) + note("E", 4, "", "dynamics='50'"),
        ]
    )
    assert notes.velocity.tolist() == [80, 80, 49, 49, 112, 49, 90, 45]


def test_each_hand_may_have_its_own_dynamics():
    loud, soft = mark("<dynamics><f/></dynamics>"), mark("<dynamics><pp/></dynamics>", LOWER)
    notes = read([loud + note("G") + BACK + soft + note("C", 8, LOWER)])
    assert notes.velocity.tolist() == [33, 96]


def test_pedal_marks_sustain():
    down = mark("<pedal type='start'/>")
    notes = read([down + note("C", 4) + note("D", 4), down + note("E", 4) + note("F", 4)])
    assert notes.sustained_beats.tolist() == [2, 1, 2, 1]


def test_drums_go_by_their_instrument_or_else_their_place_on_the_staff():
    listing = (
        "<midi-instrument id='v'><midi-program>41</midi-program></midi-instrument>"
        "<midi-instrument id='r'><midi-unpitched>52</midi-unpitched></midi-instrument>"
        "<midi-instrument id='s'><midi-unpitched>39</midi-unpitched></midi-instrument>"
    )
    hit = (
        "<note><unpitched><display-step>F</display-step><display-octave>4</display-octave>"
        "</unpitched><duration>4</duration>{}</note>"
    )
    parts = [note("C")], [hit.format("<instrument id='r'/>") + hit.format("")]
    assert read(*parts, listing=listing).pitch.tolist() == [51, 36]
    both = read(*parts, listing=listing, instrument="all")
    assert (both.part.tolist(), both.is_drum.tolist()) == ([1, 0, 1], [True, False, True])
    assert both.program[1] == 40


def test_what_is_not_played_is_said():
    notes = read([note("D", 0, "<grace/>") + note("C") + "<sound dacapo='yes'/>"])
    assert "leaves out 1 note" in notes.remarks[0]
    assert "D.C." in notes.remarks[1]


def test_a_timewise_score_is_read():
    first = f"<part id='a'><attributes>{TIME}</attributes>{note('C')}</part>"
    measures = f"<measure>{first}</measure><measure><part id='a'>{note('D')}</part></measure>"
    notes = parse_notes(f"<score-timewise>{measures}</score-timewise>".encode(), "a.xml")
    assert rows(notes) == [(0, 2, 60), (2, 2, 62)]


RICH = re.split(r"(?<=>)([^<]+)", xml(*(part for parts, _ in CASES.values() for part in parts)))


@settings(max_examples=150)
@given(
    st.dictionaries(
        st.sampled_from(range(1, len(RICH), 2)),
        st.sampled_from(["", "0", "-3", "1e9", "1e-9", "nan", "x", "0.5", "7", "999"]),
        max_size=6,
    )
)
def test_any_values_give_notes_or_a_refusal(changes):
    content = "".join(changes.get(place, text) for place, text in enumerate(RICH))
    try:
        notes = parse_notes(content.encode(), "a.xml")
    except InputError:
        return
    assert notes.duration_beats.min() > 0
    assert notes.pitch.max() <= 127
