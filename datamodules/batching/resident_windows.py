"""Windows that are gathered once and then stay on a GPU, where batches are cut from them."""

from dataclasses import replace

import numpy as np
import torch

from datamodules.batching.batches import Batch, EncodedTracks, round_up, sent

WINDOWS_AT_ONCE = 256


class ResidentWindows:
    def __init__(
        self, encoded: EncodedTracks, windows: np.ndarray, labels: np.ndarray, device: torch.device
    ) -> None:
        """`labels` has one per window."""
        self._lengths = encoded.lengths(windows)
        values, positions, order = [], [], []
        for batch in encoded.batches(windows, WINDOWS_AT_ONCE, WINDOWS_AT_ONCE):
            values.append(batch.values[batch.real].to(device))
            positions.append(batch.positions[batch.real].to(device))
            order.append(batch.order.numpy())
        lying, starts = np.concatenate(order), np.empty(len(windows), int)
        starts[lying] = self._lengths[lying].cumsum() - self._lengths[lying]
        self._template = replace(batch, values=torch.cat(values), positions=torch.cat(positions))
        facts = starts, self._lengths, windows["bpm"].copy(), labels
        self._facts = [torch.from_numpy(own).to(device) for own in facts]

    @staticmethod
    def bytes_of(encoded: EncodedTracks, windows: np.ndarray) -> int:
        """At most, and with what it takes to join them."""
        spec = encoded.encoder.spec
        return 2 * int(encoded.lengths(windows).sum()) * 4 * (spec.width + spec.path_width + 4)

    def batch(self, chosen: np.ndarray) -> Batch:
        """In one bucket. Only the windows' numbers are sent to the device."""
        order = np.argsort(self._lengths[chosen], kind="stable")
        shortest, longest = self._lengths[chosen[order[[0, -1]]]].tolist()
        whole = self._template
        numbers, places = sent(
            torch.from_numpy(np.stack([chosen[order], order])), whole.values.device
        )
        starts, lengths, bpm, labels = (own[numbers] for own in self._facts)
        batch = whole.in_one_bucket(lengths, shortest, round_up(longest))
        rows = starts[batch.window] + batch.index.minimum(lengths[batch.window] - 1)
        values, positions = whole.values[rows], whole.positions[rows]
        return replace(
            batch, values=values, positions=positions, bpm=bpm, labels=labels, order=places
        )
