"""What must hold for every kind of model, and the arithmetic of ridge regression and blends."""

import numpy as np
import pytest
from support import classes, notes_at, random_notes, tune_of

from datamodules.batching.window_rows import WindowRows
from datamodules.windows import scored_windows, whole_tracks
from encoders.profiles.rows import Row
from encoders.registry import ENCODERS
from lightning_modules.models import row_model
from lightning_modules.models.blend import Blend, blended, choose_weights
from lightning_modules.models.ranks import quantiles, ranked
from lightning_modules.models.row_model import LEARNERS, RowModel
from lightning_modules.saved_model import Description, SavedModel
from lightning_modules.settings import RunSettings


def tune(seed):
    """Even seeds are low and slow, and odd ones high and quick."""
    pitches = np.random.default_rng(seed).choice([[40, 43, 47], [72, 74, 77]][seed % 2], 32)
    return tune_of(pitches, beats=[1, 0.5][seed % 2])


PROFILES = ("statistics", "patterns")
TUNES, LABELS = [tune(seed) for seed in range(20)], np.arange(20) % 2


def fitted(tracks=TUNES[:14], labels=LABELS, count=2, **choices):
    settings = RunSettings(instrument="pitched", **{"window": "track"} | choices)
    windows = scored_windows(tracks, settings)
    rows = WindowRows(tracks, [""] * len(tracks), settings, settings.tempo).of(windows)
    return RowModel.fit(rows, labels[windows["track"]], windows["track"], settings, classes(count))


def saved_again(model, settings, path, members=()):
    about = Description(settings=settings, members=members, classes=("a", "b"), trained_on="tunes")
    SavedModel(model, about).save(path / "model")
    return SavedModel.load(path / "model")


def of_values(values, labels, kind):
    settings = RunSettings(model=kind)
    rows = list(map(Row.of_values, values))
    return RowModel.fit(rows, labels, np.arange(len(rows)), settings, classes(labels.max() + 1))


PAIRS = [(e, kind) for e in (*PROFILES, "remi", "lrt_tbpe") for kind in LEARNERS]
PAIRS += [(encoder, "kernel") for encoder in ENCODERS if encoder not in ("remi", "lrt_tbpe")]


@pytest.mark.parametrize(("encoder", "kind"), PAIRS)
def test_it_learns_and_depends_neither_on_its_batch_nor_on_saving(encoder, kind, tmp_path):
    model = fitted(encoder=encoder, model=kind)
    together = model.predict(TUNES[14:], whole_tracks(TUNES[14:]))
    assert together.argmax(1).tolist() == LABELS[14:].tolist()
    assert together.sum(1) == pytest.approx(1)
    again = saved_again(model, model.settings, tmp_path)
    alone = [again.predict_windows([notes])[1][0] for notes in TUNES[14:]]
    assert np.array(alone) == pytest.approx(together, abs=1e-5)


@pytest.mark.parametrize("encoder", [*PROFILES, "note_fields", "beat_grid"])
@pytest.mark.parametrize("window", [{"window": "bars"}, {"window": "notes", "notes": 16}])
def test_rows_may_be_of_windows(encoder, window):
    model = fitted(encoder=encoder, model="kernel", **window)
    windows = scored_windows(TUNES[14:], model.settings)
    assert len(windows) > 6
    assert (model.predict(TUNES[14:], windows).argmax(1) == windows["track"] % 2).all()


@pytest.mark.parametrize("encoder", PROFILES)
@pytest.mark.parametrize("kind", LEARNERS)
def test_it_copes_with_one_note_equal_tracks_and_a_class_that_it_never_saw(encoder, kind):
    odd = [notes_at([0]), notes_at([0, 0], [60, 64], instrument="pitched"), random_notes(0)]
    for tracks, labels in ((odd, [0, 2, 2]), ([odd[0]] * 4, [0, 2, 0, 2]), (odd, [2, 2, 2])):
        model = fitted(tracks, np.array(labels), 3, encoder=encoder, model=kind)
        answers = model.predict([*odd, TUNES[0]], whole_tracks([*odd, TUNES[0]]))
        assert answers[:, 1].tolist() == [0] * 4
        assert answers.sum(1) == pytest.approx(1)


@pytest.mark.parametrize("kind", LEARNERS)
def test_two_hundred_classes_are_learnt(kind):
    random = np.random.default_rng(0)
    centres, labels = random.normal(size=(200, 40)), np.arange(800) % 200
    model = of_values(centres[labels] + 0.3 * random.normal(size=(800, 40)), labels, kind)
    new = centres + 0.3 * random.normal(size=centres.shape)
    guesses = model.predict_rows(list(map(Row.of_values, new))).argmax(1)
    assert (guesses == np.arange(200)).mean() > 0.8


def test_many_rows_make_a_committee_whose_parts_have_every_class(monkeypatch, tmp_path):
    monkeypatch.setitem(row_model.PART_ROWS, "kernel", 5)
    model = fitted(encoder="statistics", model="kernel")
    assert [seen.tolist() for seen, _ in model.parts] == [[0, 1]] * 3
    answers = saved_again(model, model.settings, tmp_path).predict_windows(TUNES[14:])[1]
    assert answers.argmax(1).tolist() == LABELS[14:].tolist()


def test_without_the_tempo_a_row_is_the_same_at_any():
    slow, quick = (tune_of(range(60, 76), bpm=bpm) for bpm in (60, 170))
    settings = RunSettings(encoder="statistics", model="trees", window="track")
    for tempo in (True, False):
        one, other = WindowRows([slow, quick], "ab", settings, tempo).of(
            whole_tracks([slow, quick])
        )
        assert np.array_equal(one.values, other.values, equal_nan=True) != tempo


def test_ties_share_a_rank_and_a_gap_is_in_the_middle():
    scale = quantiles(np.array([[1.0], [1], [2], [900], [np.nan]]))
    ranks = ranked(np.array([[0.0], [1], [2], [5], [np.nan], [1000]]), scale)
    assert ranks[:, 0].tolist() == [-0.5, -0.25, 0.125, 0.25, 0, 0.5]


def test_a_blend_multiplies_its_members_answers(tmp_path):
    assert blended(classes(2), np.array([[[0.8, 0.2]], [[0.6, 0.4]]]), np.array([1, 2]))[
        0
    ] == pytest.approx([0.9, 0.1])
    members = fitted(encoder="patterns", model="linear"), fitted(model="trees", window="bars")
    blend = Blend(members, tuple(own.settings for own in members), np.array([0.1, 0.3]), classes(2))
    about = RunSettings(model="blend", window="track", instrument="pitched")
    [answer] = saved_again(blend, about, tmp_path, blend.settings).predict_windows(TUNES[14:15])[1]
    each = [m.predict(TUNES[14:15], scored_windows(TUNES[14:15], m.settings)) for m in members]
    odds = each[0].mean(0).clip(1e-6) ** 0.1 * each[1].mean(0).clip(1e-6) ** 0.3
    assert answer == pytest.approx(odds / odds.sum())


def test_a_member_joins_a_blend_only_if_it_knows_something_new():
    random, labels = np.random.default_rng(0), np.arange(600) % 3

    def member(skill):
        return classes(3).outputs(skill * np.eye(3)[labels] + random.normal(size=(600, 3)))

    answers = np.array([member(1), member(1), *(member(0) for _ in range(8)), member(2)])
    answers[2] = answers[0]
    weights = choose_weights(classes(3), answers, labels, np.arange(600), founders=2, most=4)
    assert np.flatnonzero(weights).tolist() == [0, 1, 10]
    assert weights[10] > weights[0]
    assert not choose_weights(classes(3), answers, labels, np.arange(600), founders=2, most=2)[10]
