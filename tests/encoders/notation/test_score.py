from xml.etree import ElementTree

import music21
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LOOPS, call, looped, notes_at, random_notes, save_midi, tune_of

import groovetree
from encoders.notation.score import musicxml_text
from encoders.notation.simplest import simplest_trees
from encoders.notation.staves import key_signature, spelling
from encoders.reading.reader import parse_notes


def score_of(notes, **options):
    return groovetree.to_musicxml(notes, drum_map="gm", **options)


def written(text, voice=1, bar=1):
    """A word for each chord or rest: its value, with r for a rest, g for a grace note and so on."""
    marks = {"rest": "r", "grace": "g", "dot": ".", "time-modification": "3"}
    marks |= {"tie[@type='start']": "~", "notehead[@parentheses]": "()"}
    notes = ElementTree.fromstring(text).findall(f"part/measure[{bar}]/note[voice='{voice}']")
    return " ".join(
        note.findtext("type")
        + "".join(m for path, m in marks.items() if note.find(path) is not None)
        for note in notes
        if note.find("chord") is None
    )


def hits(notes):
    return set(zip(notes.onset_beats.round(4).tolist(), notes.sound.tolist(), strict=True))


def test_hands_and_feet_with_a_flam_a_ghost_note_and_a_triplet():
    played = [
        *((0, 42, 90), (0.75, 38, 25), (0.94, 38, 60), (1.01, 38, 120), (2.01, 48, 90)),
        *((2.32, 48, 90), (2.68, 43, 90), (3, 46, 90), (0.02, 36, 99), (1.49, 36, 99)),
        *((2.88, 44, 60), *((4 + n / 2, 42, 90) for n in range(8))),
    ]
    text = score_of(notes_at(*np.array(played).T))
    assert written(text) == "eighth. 16th() eighthg quarter eighth3 eighth3 eighth3 quarter"
    assert written(text, 2) == "quarter eighthr eighth quarterr quarter"
    stems = [stem.text for stem in ElementTree.fromstring(text).iter("stem")]
    assert stems == ["up"] * 8 + ["down"] * 3 + ["up"] * 8
    assert ">circle-x<" in text


def test_an_early_foot_is_no_thirty_second_note_unless_detail_is_asked_for():
    onsets, pitches = np.array(looped([*LOOPS["rock"], (0.89, 44), (2.89, 44)], 16)).T
    notes = notes_at(
        np.abs(onsets + np.random.default_rng(0).normal(0, 0.015, len(onsets))), pitches
    )
    assert "32nd" not in score_of(notes)
    assert "32nd" in score_of(notes, timing_weight=30)


def test_played_thirty_seconds_stay():
    onsets = np.r_[0, 1, 2 + np.arange(8) / 8, 3] + np.random.default_rng(0).uniform(0, 0.02, 11)
    assert written(score_of(notes_at(onsets, bpm=80))).split().count("32nd") == 8


def test_loose_swing_is_written_in_triplets_throughout():
    onsets, pitches = np.array(looped(LOOPS["jazz"], 8)).T
    late = np.random.default_rng(0).uniform(-0.06, 0.06, len(onsets)) * (onsets % 1 > 0)
    text = score_of(notes_at(onsets + late, pitches))
    bars = {written(text, bar=bar + 1) for bar in range(8)}
    assert bars == {"quarter quarter3 eighth3 quarter quarter3 eighth3"}


def test_a_tune_has_ties_dots_and_its_key():
    tune = tune_of([62, 66, 69, 73, 74, 67], [1.5, 0.5, 1, 2, 2, 1])
    text = score_of(tune)
    assert written(text) == "quarter. eighth quarter quarter~"
    score = music21.converter.parseData(text).stripTies().flatten()
    assert [note.nameWithOctave for note in score.notes] == ["D4", "F#4", "A4", "C#5", "D5", "G4"]
    assert [note.quarterLength for note in score.notes] == tune.duration_beats.tolist()
    assert "<accidental>" not in text


def test_spelling_follows_the_key():
    assert key_signature(np.array([63, 65, 67, 68, 70, 72, 74])) == -3
    assert [spelling(70, -3), spelling(70, 5), spelling(59, -6)] == [
        *(("B", -1, 4), ("A", 1, 4), ("C", -1, 4))
    ]


@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.sampled_from([(4, 4), (3, 4), (6, 8), (7, 8), (2, 2), (5, 4), (11, 16)]),
    st.sampled_from(["drums", "pitched", "all"]),
    st.sampled_from([None, 8, 300]),
)
def test_any_score_fills_its_bars_and_reads_back(seed, metre, instrument, weight):
    notes = random_notes(seed, 3, 40, metre=metre, instrument=instrument, duration=1.3)
    notes = notes.changed(pitch=np.where(notes.is_drum, notes.pitch, notes.pitch + 25))
    trees = groovetree.parse(notes, timing_weight=weight) if weight else simplest_trees(notes)
    text = musicxml_text(notes, trees, "<a & \x00b>")
    assert hits(parse_notes(text.encode(), "a.xml", instrument)) == hits(trees.quantise(notes))
    root = ElementTree.fromstring(text)
    bar = 4 * metre[0] * int(root.findtext(".//divisions")) / metre[1]
    for measure in root.iter("measure"):
        own = [note for note in measure.findall("note[voice='1']") if note.find("chord") is None]
        assert sum(int(note.findtext("duration", "0")) for note in own) == bar
        kinds = [tuplet.get("type") for tuplet in measure.iter("tuplet")]
        assert kinds.count("start") == kinds.count("stop")


def test_the_command_writes_a_take_without_a_click(tmp_path):
    loop = looped(LOOPS["funk"], 8)
    save_midi(tmp_path / "take.mid", [(beat * 120 / 97, pitch) for beat, pitch in loop])
    done = call("groovetree", "parse", "take.mid", "--musicxml", "take.musicxml", cwd=tmp_path)
    assert "4/4 at about 97 bpm" in done.stderr
    read = groovetree.read(tmp_path / "take.musicxml")
    assert hits(read) == hits(notes_at(*np.array(loop).T))
    assert read.tempo.bpm == pytest.approx([97])
