import pickle
import shutil

import numpy as np
import pandas
import pytest
from planted import planted_tune
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from support import assert_refused, call, results_of

import groovetree
from groovetree.describing import similarity


def test_a_search_finds_a_copy_first_and_reads_only_what_has_changed(
    demo_folder, tmp_path, monkeypatch
):
    for name in ("jazz_0", "jazz_1", "rock_0", "rock_1"):
        shutil.copy(demo_folder / f"{name}.mid", tmp_path)
    command = ["groovetree", "similar", tmp_path / "jazz_0.mid", "--among", tmp_path]
    found = results_of(call(*command, "--format", "json"))
    assert [own["file"][-10:-6] for own in found] == ["jazz", "rock", "rock"]

    read, real = [], similarity._vector
    monkeypatch.setattr(
        similarity, "_vector", lambda e, file: read.append(file[1]) or real(e, file)
    )
    shutil.copy(tmp_path / "jazz_0.mid", tmp_path / "rock_1.mid")
    (tmp_path / "broken.mid").write_bytes(b"MThd")
    done = call(*command, "--format", "csv", "--top", 1)
    assert done.stdout.splitlines()[1:] == [f"{tmp_path / 'rock_1.mid'},1.0"]
    assert (done.returncode, read, "broken.mid" in done.stderr) == (1, ["broken.mid"], True)
    assert_refused(call(*command[:-1], tmp_path / "absent"), 1, "no such folder")


def test_a_transposed_tune_is_nearer_than_another():
    tune, other = (planted_tune(seed, "")[0] for seed in (0, 1))
    own, moved, far = groovetree.embed([tune, tune.changed(pitch=tune.pitch + 3), other])
    assert own @ own == pytest.approx(1)
    assert own @ moved > own @ far + 0.2


@pytest.fixture(scope="module")
def grooves(demo_folder):
    return [demo_folder / f"{style}_{n}.mid" for n in range(12) for style in ("rock", "jazz")]


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"encoder": "statistics", "model": "trees"},
        {
            "encoder": "remi",
            "settings": {
                "steps": 40,
                "layers": 1,
                "width": 8,
                "learning_rate": 0.03,
                "batch_size": 8,
                "pooling": "mean",
                "bpe": 500,
                "tempo": False,
            },
        },
    ],
    ids=["blend", "trees", "network with bpe"],
)
def test_the_estimator_and_its_vectors(grooves, choice, tmp_path):
    estimator = clone(groovetree.Classifier(instrument="drums", **choice))
    with pytest.raises(NotFittedError):
        estimator.predict(grooves)
    estimator.fit(pandas.DataFrame({"file": grooves[:20]}), [10, 9] * 10)
    assert estimator.predict(grooves[20:]).tolist() == [10, 9] * 2
    chances = pickle.loads(pickle.dumps(estimator)).predict_proba(grooves[20:])
    estimator.model_.save(saved := tmp_path / "model")
    assert [
        own.probabilities["9"] for own in groovetree.predict(grooves[20:], saved)
    ] == pytest.approx(chances[:, 0])
    rock, jazz, rock_too, _ = groovetree.embed(grooves[20:], saved)
    assert np.linalg.norm(rock - rock_too) < np.linalg.norm(rock - jazz)


def test_tune_families_are_found_without_training(beside_groove):
    corpus = groovetree.load_corpus(beside_groove("benchmarks/tune-families.zip"))
    vectors = groovetree.embed([track.notes for track in corpus.tracks])
    groups = np.array([track.group for track in corpus.tracks])
    nearest = np.where(groups == groups[:, None], -1, vectors @ vectors.T).argmax(1)
    assert (corpus.labels[nearest] == corpus.labels).mean() > 0.88
