import pytest
import torch
from support import classes, notes_at, random_notes

from datamodules.batching.batches import EncodedTracks
from datamodules.windows import cut_windows
from encoders.registry import make_encoder
from lightning_modules.networks.network import Network
from lightning_modules.settings import RunSettings

TREES = {"node_places": True, "node_playing": True, "subtrees": 3, "layers": 2, "width": 16}


def build(tracks, **changes):
    settings = RunSettings(**TREES | changes)
    torch.manual_seed(0)
    encoded = EncodedTracks.encode(make_encoder(settings), tracks, ["track"] * len(tracks))
    return (
        Network(encoded.encoder.spec, settings, classes(4)).eval(),
        encoded,
        cut_windows(tracks, 2),
    )


@pytest.mark.parametrize(("level", "steps"), [(1, 2), (2, 4), (3, 7), (9, 11)])
def test_a_subtree_is_one_step(level, steps):
    # A bar of eighths, then one whose first half is a leaf.
    onsets = [*(n / 2 for n in range(8)), 4, 6, 7]
    network, encoded, windows = build([notes_at(onsets, 36)], subtrees=level)
    _, pooled = network.members[0].body.subtrees(encoded.batch(windows, 1))
    assert pooled.lengths.tolist() == [steps]


def test_the_order_of_hits_in_a_beat_outlasts_the_sum():
    onsets = [n / 2 for n in range(8)]
    network, encoded, windows = build([notes_at(onsets, kit * 4) for kit in ([36, 38], [38, 36])])
    one, other = network(encoded.batch(windows, 2))
    assert (one - other).abs().max() > 0.01


@pytest.mark.parametrize("pooling", ["last", "mean_max"])
@pytest.mark.parametrize("places", [False, True])
def test_a_window_does_not_depend_on_its_batch(pooling, places):
    tracks = [random_notes(seed, hits=3 + 15 * seed) for seed in range(4)]
    network, encoded, windows = build(tracks, pooling=pooling, node_places=places)
    batch = encoded.batch(windows, 3)
    alone = [network(encoded.batch(windows[[number]], 1)) for number in batch.order]
    torch.testing.assert_close(network(batch), torch.cat(alone), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("changes", [{"encoder": "remi"}, {"encoder": "lrt"}, {"network": "lstm"}])
def test_other_pairs_run_with_the_trees_settings(changes):
    network, encoded, windows = build([random_notes(0, hits=20)], **changes)
    assert network(encoded.batch(windows, 4)).isfinite().all()
