"""Real files that lie beside Groove. These run where GROOVETREE_DATA is set."""

import csv
import shutil

import pytest

import groovetree
from encoders.errors import InputError
from encoders.lead_sheet import melody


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
