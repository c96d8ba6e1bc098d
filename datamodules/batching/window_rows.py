"""Windows as rows, for the models that are no networks: by a profile, or by pooling any steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from datamodules.batching.batches import EncodedTracks
from datamodules.batching.encoded_corpus import encoder_key
from datamodules.by_track import by_track
from datamodules.cache import Arrays, code_key, joined
from datamodules.settings import DataSettings
from datamodules.windows import cut_windows, whole_tracks
from encoders.notes import DEFAULT_BPM, Notes, TempoMap
from encoders.profiles.profile import PROFILES
from encoders.profiles.rows import Row, runs
from encoders.registry import make_encoder

TOKEN_RUNS = (1, 2, 3, 4)
WINDOWS_AT_ONCE = 32
KEPT_ROWS = 16_000


class WindowRows:
    """The rows of any windows of these tracks. The latest are kept."""

    def __init__(
        self, tracks: Sequence[Notes], names: Sequence[str], settings: DataSettings, tempo: bool
    ) -> None:
        """Without `tempo`, every track is heard at the same one."""
        steady = TempoMap.constant(DEFAULT_BPM)
        self.tracks = tracks if tempo else [replace(notes, tempo=steady) for notes in tracks]
        self.names = names
        self.settings = settings
        self._encoder = None if settings.encoder in PROFILES else make_encoder(settings)
        self._rows: dict[tuple[int, int, int], Row] = {}

    def of(self, windows: np.ndarray) -> list[Row]:
        keys = windows[["track", "first_note", "end_note"]].tolist()
        if len(self._rows) > KEPT_ROWS:
            self._rows.clear()
        missing = windows[[key not in self._rows for key in keys]]
        missing = missing[np.argsort(missing["track"], kind="stable")]
        tracks, starts = np.unique(missing["track"], return_index=True)
        for track, own in zip(tracks.tolist(), np.split(missing, starts[1:]), strict=False):
            for window, row in zip(own, self._of_track(track, own), strict=True):
                self._rows[track, int(window["first_note"]), int(window["end_note"])] = row
        return [self._rows[key] for key in keys]

    def of_whole_tracks(self) -> list[Row]:
        """Through the cache, so that all workers and later studies have them."""
        settings = self.settings
        if settings.encoder == "vectors":
            return self.of(whole_tracks(self.tracks))

        def compute(numbers: range) -> Arrays:
            windows = whole_tracks(self.tracks[numbers.start : numbers.stop])
            rows = (next(self._of_track(n, windows[[n - numbers.start]])) for n in numbers)
            return joined(map(_packed, rows))

        if self._encoder:
            recipe: object = encoder_key(self._encoder), settings.bars
        else:
            recipe = code_key("encoders", __file__), settings.encoder, settings.without
        arrays = by_track(self.tracks, compute, recipe, "describing the tracks")
        edges = pairwise(np.append(0, arrays["sizes"][:, 0].cumsum()).tolist())
        values, columns, kinds = arrays["values"], arrays.get("columns"), int(arrays["sizes"][0, 1])
        return [
            Row(values[a:b], None if columns is None else columns[a:b], kinds) for a, b in edges
        ]

    def _of_track(self, track: int, windows: np.ndarray) -> Iterator[Row]:
        notes, settings = self.tracks[track], self.settings
        if self._encoder is None:
            for first, end in windows[["first_note", "end_note"]].tolist():
                yield PROFILES[settings.encoder](notes.excerpt(first, end), settings.without)
            return
        encoded = EncodedTracks.encode(self._encoder, [notes], [self.names[track]])
        if settings.window == "track":  # in pieces, as some encoders compare all of their steps
            yield _pooled(encoded, cut_windows([notes], settings.bars, settings.bars, True))
            return
        windows["track"] = 0
        for number in range(len(windows)):
            yield _pooled(encoded, windows[number : number + 1])


def _packed(row: Row) -> Arrays:
    arrays = {"values": row.values, "sizes": np.array([[len(row.values), row.kinds]])}
    return arrays if row.columns is None else arrays | {"columns": row.columns}


def _pooled(track: EncodedTracks, windows: np.ndarray) -> Row:
    """Counts of runs of tokens; or each column's mean, deviation and change from step to step."""
    spec = track.encoder.spec
    batches = track.batches(windows, WINDOWS_AT_ONCE, WINDOWS_AT_ONCE)
    if spec.vocabulary:
        ids = np.concatenate([batch.values[batch.real].numpy() for batch in batches])
        return Row.of_codes([runs(ids, length) for length in TOKEN_RUNS])
    count, sums = 0, np.zeros((3, spec.width + spec.path_width))
    for batch in batches:
        steps = batch.values[batch.real].numpy()
        if spec.path_width:
            steps = np.hstack([steps, batch.positions[batch.real].numpy()], dtype=np.float32)
        count += len(steps)
        sums += [own.sum(0) for own in (steps, steps**2, np.abs(np.diff(steps, axis=0)))]
    mean, square, change = sums / count
    return Row.of_values(np.r_[mean, np.sqrt((square - mean**2).round(6).clip(0)), change])
