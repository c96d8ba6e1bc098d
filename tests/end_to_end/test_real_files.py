"""Real files that lie beside Groove. These run where GROOVETREE_DATA is set."""

import csv
import io
import json
import re
import shutil
import zipfile
from xml.etree import ElementTree

import mido
import music21
import numpy as np
import pytest

import groovetree
from benchmarks.drumming.beat_scores import f_measure, without_click
from encoders.errors import InputError
from encoders.reading.lead_sheet import melody
from encoders.reading.reader import parse_notes


def test_one_groove_saved_in_forty_ways(beside_groove):
    folder = beside_groove("midi-forms")
    cases = {row["file"]: row["expected"] for row in csv.DictReader((folder / "cases.csv").open())}
    answers = dict(zip(cases, groovetree.predict([folder / name for name in cases]), strict=True))
    reference = answers["reference.mid"]
    for name, expected in cases.items():
        answer = answers[name]
        if name.startswith("bad_") or (answer.error and "refusal" in expected):
            assert name in answer.error
        elif "probabilities" in expected:
            assert answer.probabilities == pytest.approx(reference.probabilities, abs=1e-5), name
        elif "style" in expected:
            assert answer.label == reference.label, name
        if "hits" in expected or "no hit lost" in expected:
            assert len(groovetree.read(folder / name)) == 156, name
    assert answers["other_one_bar.mid"].label
    assert "knows only 4/4" in answers["other_three_four.mid"].error
    assert "120 bpm is assumed" in answers["other_no_tempo.mid"].remarks[0]
    assert "pitch 70" in answers["other_percussion.mid"].remarks[0]
    rules = [
        groovetree.parse(folder / f"{name}.mid").nodes["rule"].tolist()
        for name in ("reference", "other_tempo_drift", "other_no_tempo")
    ]
    assert rules[0] == rules[1] == rules[2]


def test_lead_sheets_convert_or_are_too_short(beside_groove):
    lengths = set()
    for path in sorted(beside_groove("lead-sheets").glob("*.mxl"))[::4]:
        try:
            tune = melody(groovetree.read(path), 16)
        except InputError as error:
            assert "the tune has only" in str(error), path.name  # noqa: PT017
            continue
        assert (tune.onset_beats[1:] >= (tune.onset_beats + tune.duration_beats)[:-1] - 1e-6).all()
        lengths.add(tune.bar_count)
    assert max(lengths) == 16


def test_the_table_that_excel_spoiled_is_refused(beside_groove, groove_folder, tmp_path):
    folder = shutil.copytree(groove_folder, tmp_path / "groove", copy_function=shutil.copyfile)
    shutil.copyfile(beside_groove("groove-info-saved-by-excel.csv"), folder / "info.csv")
    with pytest.raises(InputError, match="dates"):
        groovetree.load_corpus(folder)
    with pytest.raises(InputError, match="is a date"):
        groovetree.load_corpus(folder, label="time_signature")


def test_the_folk_melodies_have_no_shortcut(beside_groove):
    findings = groovetree.inspect(beside_groove("folk-melodies.zip"))
    assert (findings["tracks"], findings["skipped"]) == (6332, {})
    assert [shortcut["alarm"] for shortcut in findings["shortcuts"]] == [False] * 6


def test_inspect_finds_grooves_takes(groove, groove_folder):
    rows = csv.DictReader((groove_folder / "info.csv").open())
    take = {row["midi_filename"]: (row["session"], row["style"], row["bpm"]) for row in rows}
    pairs = [pair["tracks"] for pair in groovetree.inspect(groove)["near_duplicates"]]
    found = {name for pair in pairs if take[pair[0]] == take[pair[1]] for name in pair}
    takes = [take[track.name] for track in groove.tracks]
    assert len(found) > 0.75 * sum(takes.count(one) > 1 for one in takes)


def test_every_reading_case(beside_groove):
    folder = beside_groove("reading-cases")
    for name, case in json.loads((folder / "expected.json").read_bytes()).items():
        if "notes" not in case or name == "cut_between_tracks.mid":
            continue
        notes = groovetree.read(folder / name, instrument=case.get("ask"), track=case.get("track"))
        counted = [1, case.get("durations", False), 1, name.endswith(".mid")]
        found = np.c_[notes.onset_beats, notes.duration_beats, notes.pitch, notes.velocity]
        allowed = [np.array(case[key], float) for key in ("notes", "or_notes") if key in case]
        as_rows = [
            sorted((np.minimum(rows, [np.inf, np.inf, 127, 127]) * counted).round(3).tolist())
            for rows in (found, *allowed)
        ]
        assert as_rows[0] in as_rows[1:], name
        assert notes.instrument == case["instrument"], name
        lines = case.get("lines", [])
        assert notes.bar_lines_beats.tolist()[: len(lines)] == lines, name
        if "bpm" in case:
            tempi = np.c_[notes.tempo.start_beats, notes.tempo.bpm]
            assert tempi == pytest.approx(np.array(case["bpm"]), abs=0.01), name


def test_every_reading_case_gets_its_label(beside_groove):
    folder, model = beside_groove("reading-cases"), groovetree.load_model()
    for name, case in json.loads((folder / "expected.json").read_bytes()).items():
        if "label" in case or case.get("unsure"):
            [answer] = groovetree.predict(folder / name, model, track=case.get("track"))
            assert answer.label in ([case["label"]] if "label" in case else ["other", None]), name


def test_groove_keeps_its_bars_and_its_map_and_is_right_without_a_click(groove):
    assert np.mean([track.notes.bars_are == "stated" for track in groove.tracks]) > 0.98
    assert not any(track.notes.is_general_midi for track in groove.tracks)
    random, tracks = np.random.default_rng(0), groove.notes_of(groove.split("validation"))
    played = [without_click(notes, random) for notes in tracks]
    found = [groovetree.find_beats(notes) for notes, _, _ in played]
    beats = zip(found, played, strict=True)
    assert np.mean([f_measure(own.beats_seconds, true[1]) for own, true in beats]) > 0.85
    labels = ([answer.label for answer in groovetree.predict(own)] for own in (tracks, found))
    assert np.mean(np.equal(*labels)) > 0.85


def test_arrangements_give_midos_note_ons_and_programs(beside_groove):
    with zipfile.ZipFile(beside_groove("benchmarks/rwc.zip")) as archive:
        files = [archive.read(n) for n in sorted(archive.namelist()) if n.endswith(".mid")][::25]
    for content in files:
        expected = []
        for track in mido.MidiFile(file=io.BytesIO(content), clip=True).tracks:
            programs = {}
            for message in track:
                if message.type == "program_change":
                    programs[message.channel] = message.program
                elif message.type == "note_on" and message.velocity:
                    program = programs.get(message.channel, 0)
                    expected.append([message.note, message.velocity, program])
        notes = parse_notes(content, "a.mid", "all")
        found = np.c_[notes.pitch, notes.velocity, notes.program].tolist()
        assert sorted(found) == sorted(expected)


def test_the_musicxml_suite_gives_as_many_notes_as_it_has_struck_heads(beside_groove):
    with zipfile.ZipFile(beside_groove("musicxml-test-suite.zip")) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name.endswith("xml")}
    del files["32ad-Notations5.musicxml"]  # not well-formed
    del files["22b-Staff-Notestyles.xml"]  # its slashes are a style of the measure
    for name, content in files.items():
        struck = [
            note
            for note in ElementTree.fromstring(content).iter("note")
            if all(note.find(path) is None for path in ("rest", "grace", "tie[@type='stop']"))
            and note.get("print-object") != "no"
            and note.findtext("notehead") != "slash"
        ]
        if struck:
            written = re.sub(rb"<repeat [^>]*/>", b"", content)
            assert len(parse_notes(written, name, "all")) == len(struck), name


def test_a_song_with_piano_is_read_whole():
    notes = groovetree.read(music21.corpus.getWork("schubert/Lindenbaum"))
    assert len(notes) == 1668 - 27 - 2  # its heads, less those tied over and the grace notes
