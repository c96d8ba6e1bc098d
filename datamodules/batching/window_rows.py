"""Windows as rows, for the models that are no networks: by a profile, or by pooling any steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from datamodules.batching.batches import EncodedTracks
from datamodules.settings import DataSettings
from datamodules.windows import cut_windows
from encoders.errors import naming
from encoders.notes import DEFAULT_BPM, Notes, TempoMap
from encoders.profiles.profile import PROFILES
from encoders.profiles.rows import Row, runs
from encoders.registry import make_encoder

TOKEN_RUNS = (1, 2, 3, 4)
WINDOWS_AT_ONCE = 32


class WindowRows:
    """The rows of any windows of these tracks. Each is computed once."""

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
        missing = windows[[key not in self._rows for key in keys]]
        missing = missing[np.argsort(missing["track"], kind="stable")]
        tracks, starts = np.unique(missing["track"], return_index=True)
        for track, own in zip(tracks.tolist(), np.split(missing, starts[1:]), strict=False):
            for window, row in zip(own, self._of_track(track, own), strict=True):
                self._rows[track, int(window["first_note"]), int(window["end_note"])] = row
        return [self._rows[key] for key in keys]

    def _of_track(self, track: int, windows: np.ndarray) -> Iterator[Row]:
        notes, settings = self.tracks[track], self.settings
        if self._encoder is None:
            for first, end in windows[["first_note", "end_note"]].tolist():
                yield PROFILES[settings.encoder](notes.excerpt(first, end), settings.without)
            return
        with naming(self.names[track]):
            encoded = EncodedTracks(self._encoder, [self._encoder.encode(notes)])
        if settings.window == "track":  # in pieces, as some encoders compare all of their steps
            yield _pooled(encoded, cut_windows([notes], settings.bars, settings.bars, True))
            return
        windows["track"] = 0
        for number in range(len(windows)):
            yield _pooled(encoded, windows[number : number + 1])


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
