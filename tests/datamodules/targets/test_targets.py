import numpy as np
import pytest
import torch
from planted import write_planted
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

from datamodules.targets.registry import TARGETS, kind_of
from datamodules.targets.scores import macro_precision, spearman
from groovetree import InputError, inspect, load_corpus

TEXTS = {"class": list("abcab"), "number": ["1", "2.5", "-3", "4", "1"]}
TEXTS["tags"] = ["a", "a|b", "", "c", "b|c"]


@pytest.mark.parametrize("kind", TARGETS)
def test_the_contract(kind):
    target = TARGETS[kind].of(TEXTS[kind], "x")
    labels = target.labels(TEXTS[kind])
    truth = target.truth(labels)
    assert target.texts(labels) == target.texts(target.verdicts(truth)) == TEXTS[kind]
    assert target.score(truth, labels) == pytest.approx(1)
    assert target.doubts(truth, labels) == pytest.approx(0)
    assert target.score(np.tile(target.guess(labels), (5, 1)), labels) <= target.chance(labels)

    logits = np.random.default_rng(0).normal(size=truth.shape) / 4
    outputs = target.outputs(logits)
    assert target.outputs(target.logits(outputs)) == pytest.approx(outputs)
    slope, nudge = (
        target.expected(logits) - target.standard(labels),
        np.eye(truth.shape[1])[0] / 1e6,
    )
    change = target.losses(logits + nudge, labels) - target.losses(logits, labels)
    assert 1e6 * change == pytest.approx(slope[:, 0], abs=1e-4)
    own = torch.tensor(logits, dtype=torch.float32, requires_grad=True)
    target.loss(own, torch.tensor(labels), torch.ones(truth.shape[1])).backward()
    assert (np.sign(own.grad.numpy()) == np.sign(slope)).all()


def test_weights_count_as_repeated_tracks_also_with_ties():
    random = np.random.default_rng(0)
    truth, outputs = random.integers(0, 5, (2, 60, 3)) / 4
    weights = random.integers(0, 3, (1, 60))
    often, guesses = (own.repeat(weights[0], 0) for own in (truth, outputs))
    assert spearman(truth[:, 0], outputs[:, 0], weights) == pytest.approx(
        spearmanr(often[:, 0], guesses[:, 0])[0]
    )
    assert macro_precision(truth > 0.5, outputs, weights) == pytest.approx(
        average_precision_score(often > 0.5, guesses)
    )


@pytest.mark.parametrize(
    ("cells", "kind", "labels"),
    [
        (
            ["0.5", "-0,25", "1", "2e-1", "\N{MINUS SIGN}1.50", "NA"],
            "number",
            ["0.5", "-0.25", "1", "0.2", "-1.5", None],
        ),
        (["1", "2.0", "2,0"], "class", ["1", "2,0", "2,0"]),
        (["(0.5)", "1.5-", "12.5 %"], "number", ["-0.5", "-1.5", "12.5"]),
        (["3/4", "4/4"], "class", ["3/4", "4/4"]),
        (
            ["calm; Positive", "positive|positive;", "positive", "", "?"],
            "tags",
            ["calm|positive", "positive", "positive", "", None],
        ),
        (["['a', 'b']", "[]"], "tags", ["a|b", ""]),
    ],
)
def test_labels_as_people_write_them(cells, kind, labels):
    assert kind_of(cells) == kind
    assert TARGETS[kind].read(cells).labels == labels


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([*"1234", "0.5", "high"], "'high' is no number"),
        (["1,250", "900"], "decimals or thousands"),
        (["1e99", "0.5"], "'1e99'"),
    ],
)
def test_a_doubtful_number_is_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        TARGETS[kind_of(cells)].read(cells)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_planted(tmp_path_factory.mktemp("planted"), "loud", 36)[0].parent


def test_inspect_shows_ranges_or_tags_and_their_shortcuts(folder):
    numbers, tags = (inspect(load_corpus(folder, label=name)) for name in ("level", "tags"))
    assert [row["class"] for row in numbers["classes"]] == ["-1.25", "-0.75", "0", "0.5"]
    assert {row["class"]: sum(row["tracks"].values()) for row in tags["classes"]} == {
        "Planted": 18,
        "low": 12,
    }
    assert [own["cue"] for own in tags["shortcuts"] if own["alarm"]] == ["velocity"]


def test_a_row_for_each_tag_and_a_rare_tag(folder):
    rows = [f"{n}.mid,{tag}" for n in range(36) for tag in ("all", "odd")[: 1 + n % 2]]
    (folder / "long.txt").write_text("\n".join(["file,mood", *rows, "1.mid,rare"]))
    corpus = load_corpus(folder / "long.txt", target="tags")
    assert (corpus.classes, list(corpus.lost_classes)) == (("all", "odd"), ["rare"])
    assert corpus.labels.sum(0).tolist() == [36, 18]


def test_grooves_mixed_styles_are_tags(groove_folder):
    corpus = load_corpus(groove_folder, target="tags", keep_bars=True, drum_map="gm")
    assert sum(track.label == "funk|jazz" for track in corpus.tracks) == 24
