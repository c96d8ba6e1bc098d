"""Batches with almost no padding.

A batch's windows are sorted by length and cut into small buckets, each padded to its own longest.
All buckets lie end to end in one array of steps. Layers that work step by step run on that array
at once; attention and recurrence run on each bucket's view of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from datamodules.batching.sparse_rows import SparseRows
from datamodules.cache import Arrays, joined
from encoders.encoder import Encoded, Encoder, Selection
from encoders.errors import naming
from encoders.notes import Notes


@dataclass(frozen=True)
class Batch:
    values: Tensor  # (steps, width) floats, or (steps,) token ids
    positions: Tensor  # (steps,) indices or seconds, or (steps, path_width)
    real: Tensor  # (steps,) False on padding
    index: Tensor  # (steps,) the place in its window
    window: Tensor  # (steps,) the number of its window
    lengths: Tensor  # (windows,)
    last_steps: Tensor  # (windows,) where each window's last real step is
    bpm: Tensor  # (windows,)
    labels: Tensor  # (windows,) classes or numbers, or (windows, tags)
    order: Tensor  # (windows,) each window's place in the list that was asked for
    buckets: tuple[tuple[int, int], ...]  # (windows, padded length) of each bucket
    shortest: tuple[int, ...]  # the shortest real length in each bucket

    def __len__(self) -> int:
        return len(self.lengths)

    def grouped(self, steps: Tensor) -> list[Tensor]:
        """View (steps, ...) as one (windows, length, ...) per bucket."""
        parts = steps.split([windows * length for windows, length in self.buckets])
        return [part.unflatten(0, shape) for part, shape in zip(parts, self.buckets, strict=True)]

    def padded(self, steps: Tensor) -> Tensor:
        """(steps, ...) as (windows, longest, ...). Mask it with `padded(real)`."""
        return pad_sequence([row for bucket in self.grouped(steps) for row in bucket], True)

    def last(self, count: int) -> Batch:
        """Each window's last steps, in one bucket."""
        lengths = self.lengths.clamp(max=count)
        ends = self.in_one_bucket(lengths, min(*self.shortest, count), count)
        left_out = (self.last_steps - ends.last_steps)[ends.window]
        kept = left_out + ends.last_steps[ends.window].minimum(ends.window * count + ends.index)
        return replace(ends, values=self.values[kept], positions=self.positions[kept])

    def in_one_bucket(self, lengths: Tensor, shortest: int, longest: int) -> Batch:
        """How steps would lie if the windows had these lengths. The values stay as they are."""
        step = torch.arange(len(lengths) * longest, device=lengths.device)
        window, index = step // longest, step % longest
        return replace(
            self,
            real=index < lengths[window],
            index=index,
            window=window,
            lengths=lengths,
            last_steps=step[::longest] + lengths - 1,
            buckets=((len(lengths), longest),),
            shortest=(shortest,),
        )

    def to(self, device: torch.device) -> Batch:
        moved: dict[str, Any] = {
            name: sent(value, device)
            for name, value in vars(self).items()
            if isinstance(value, Tensor)
        }
        return replace(self, **moved)


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """Only from pinned memory does a copy not wait. On Apple's GPU it would be corrupted."""
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


class EncodedTracks:
    """Tracks encoded once, from which any list of their windows can be batched."""

    def __init__(self, encoder: Encoder, steps: Arrays) -> None:
        """`steps` are as `packed_steps` gives them."""
        self.encoder = encoder
        values: Any = (
            steps["values"] if "values" in steps else SparseRows(steps, encoder.spec.width)
        )
        self.encoded = Encoded(values, steps["bar_starts"], steps.get("positions"))
        self._first_step, self._first_bar = (steps["sizes"].cumsum(0) - steps["sizes"]).T

    @classmethod
    def encode(cls, encoder: Encoder, tracks: Sequence[Notes], names: Sequence[str]) -> Self:
        return cls(encoder, packed_steps(encoder, tracks, names))

    def lengths(self, windows: np.ndarray) -> np.ndarray:
        return self.encoder.lengths(self.encoded, *self._ranges(windows))

    def batch(
        self, windows: np.ndarray, bucket_size: int, labels: np.ndarray | None = None
    ) -> Batch:
        """Gather windows in one step. `labels` has one per window."""
        lengths = self.lengths(windows)
        order = np.argsort(lengths, kind="stable")
        windows, lengths = windows[order], lengths[order]
        buckets = tuple(
            (len(bucket), round_up(int(bucket[-1])))
            for bucket in np.split(lengths, range(bucket_size, len(windows), bucket_size))
        )
        padded = np.repeat([length for _, length in buckets], [count for count, _ in buckets])
        first_steps = np.cumsum(padded) - padded
        index = np.arange(padded.sum()) - first_steps.repeat(padded)
        last_index = (lengths - 1).repeat(padded)
        real, window = index <= last_index, np.arange(len(windows)).repeat(padded)
        start, end = self._ranges(windows)
        selection = Selection(
            np.minimum(index, last_index),  # padding repeats the last step, and is masked
            real,
            window,
            start.repeat(padded),
            end.repeat(padded),
            windows["start_seconds"].repeat(padded),
        )
        values, positions = self.encoder.gather(self.encoded, selection)
        arrays = {
            "values": values,
            "positions": positions,
            "real": real,
            "index": index,
            "window": window,
            "lengths": lengths,
            "last_steps": first_steps + lengths - 1,
            "bpm": windows["bpm"].copy(),
            "labels": np.zeros_like(order) if labels is None else labels[order],
            "order": order,
        }
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return Batch(buckets=buckets, shortest=tuple(lengths[::bucket_size].tolist()), **tensors)

    def batches(
        self, windows: np.ndarray, size: int, bucket_size: int, labels: np.ndarray | None = None
    ) -> Iterator[Batch]:
        """Every window once, in batches of similar lengths. `order` refers to `windows`."""
        by_length = np.argsort(self.lengths(windows), kind="stable")
        for chosen in np.split(by_length, range(size, len(windows), size)):
            batch = self.batch(
                windows[chosen], bucket_size, None if labels is None else labels[chosen]
            )
            yield replace(batch, order=torch.from_numpy(chosen)[batch.order])

    def arrays(self, windows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each window's values and positions, without padding."""
        found = {}
        for batch in self.batches(windows, 256, 1):
            for place, end, length in torch.stack(
                [batch.order, batch.last_steps + 1, batch.lengths], 1
            ).tolist():
                steps = slice(end - length, end)
                found[place] = batch.values[steps].numpy(), batch.positions[steps].numpy()
        return [found[place] for place in range(len(windows))]

    def _ranges(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start, offset = self._first_step[windows["track"]], self._first_bar[windows["track"]]
        if self.encoder.steps_are_notes:
            return start + windows["first_note"], start + windows["end_note"]
        first, end = (
            self.encoded.bar_starts[offset + windows[n]] for n in ("first_bar", "end_bar")
        )
        return start + first, start + end


def packed_steps(encoder: Encoder, tracks: Sequence[Notes], names: Sequence[str]) -> Arrays:
    """The tracks' arrays end to end. Each track's `bar_starts` still count from its own start."""
    parts = []
    for notes, name in zip(tracks, names, strict=True):
        with naming(name):
            encoded = encoder.encode(notes)
        arrays = {field: own for field, own in vars(encoded).items() if own is not None}
        parts.append(arrays | {"sizes": np.array([[len(encoded.values), len(encoded.bar_starts)]])})
    return joined(parts)


def round_up(length: int) -> int:
    """To one of few lengths, because the matrix library compiles a kernel for each new shape."""
    multiple = max(8, 2 ** length.bit_length() // 32)
    return -(-length // multiple) * multiple
