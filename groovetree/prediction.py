"""A saved model's answer for each of many files. A file's outputs are its windows' mean."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from datamodules.loading.vector_table import VectorTable
from datamodules.targets.target import Target
from encoders.errors import InputError, UsageError, naming
from encoders.interpretation import AUTOMATIC, Interpretation
from encoders.notes import DRUM_SOUNDS, Notes
from encoders.pitches import DRUM_NAMES, EXACT
from groovetree.inputs import Source, name_of, read_source, unfold
from lightning_modules.models.network_model import NetworkModel
from lightning_modules.saved_model import SavedModel

if TYPE_CHECKING:
    from groovetree.explaining.explanation import Explanation

BARS_AT_ONCE = 5000


@dataclass(frozen=True)
class Prediction:
    file: str
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    error: str | None = None
    remarks: tuple[str, ...] = ()
    """What had to be assumed about the file."""
    window_bars: np.ndarray = field(
        default_factory=lambda: np.empty((0, 2), int), repr=False, compare=False
    )
    """Each window's first bar and the one after its last, counted from 0."""
    window_probabilities: np.ndarray = field(
        default_factory=lambda: np.empty((0, 0)), repr=False, compare=False
    )
    """Or each window's value."""
    reason: str | None = None
    """Why a file is unlike all that the model was trained on. It then has no label or tags."""
    value: float | None = None
    tags: list[str] | None = None
    explanation: Explanation | None = None
    target: Target | None = field(default=None, repr=False)

    @property
    def outputs(self) -> np.ndarray:
        return self.window_probabilities.mean(0, dtype=float)

    def as_json(self) -> dict[str, Any]:
        if self.target is None:
            return {"file": self.file, "error": self.error}
        answer = {"file": self.file} | self.target.answer(self.outputs, not self.reason)
        answer |= {"reason": self.reason} if self.reason else {}
        return answer | ({"explanation": asdict(self.explanation)} if self.explanation else {})


def notes_for(
    model: SavedModel,
    source: Source,
    track: str | int | None,
    given: Interpretation,
    vectors: VectorTable | None = None,
) -> Notes:
    """A file as the model gets it."""
    notes = read_source(source, model.settings.instrument, track)
    with naming(name_of(source)):
        if vectors and model.description.vector_width:
            notes = vectors.attached(notes, name_of(source))
        return model.interpret(notes, given)


def predict_each(
    model: SavedModel,
    sources: Iterable[Source],
    track: str | int | None,
    given: Interpretation = AUTOMATIC,
    vectors: VectorTable | None = None,
    explain: bool = False,
) -> Iterator[Prediction]:
    """In order. Files go through the model together, a bounded number of bars at a time."""
    waiting: list[tuple[str, Notes | str]] = []
    bars = 0
    for source in unfold(sources):
        try:
            notes = notes_for(model, source, track, given, vectors)
        except UsageError:
            raise
        except InputError as error:
            waiting.append((name_of(source), str(error)))
            continue
        waiting.append((name_of(source), notes))
        if (bars := bars + notes.bar_count) >= BARS_AT_ONCE:
            yield from _predict(model, waiting, explain)
            waiting, bars = [], 0
    yield from _predict(model, waiting, explain)


def _predict(
    model: SavedModel, files: list[tuple[str, Notes | str]], explain: bool = False
) -> Iterator[Prediction]:
    tracks = [notes for _, notes in files if isinstance(notes, Notes)]
    if tracks:
        windows, probabilities = model.predict_windows(tracks)
        spans = pairwise(np.searchsorted(windows["track"], np.arange(len(tracks) + 1)))
    for name, notes in files:
        if isinstance(notes, str):
            yield Prediction(name, error=notes)
            continue
        own = slice(*next(spans))
        try:
            with naming(name):
                prediction = _summarise(model, name, notes, windows[own], probabilities[own])
                yield _explained(model, notes, prediction) if explain else prediction
        except InputError as error:
            yield Prediction(name, error=str(error))


def _explained(model: SavedModel, notes: Notes, prediction: Prediction) -> Prediction:
    from groovetree.explaining.explanation import explain  # SciPy is slow to import

    def ask(tracks: Iterable[Notes]) -> list[np.ndarray]:
        answers = (next(_predict(model, [("", changed)])) for changed in tracks)
        return [np.nan * prediction.outputs if own.error else own.outputs for own in answers]

    return replace(prediction, explanation=explain(model, notes, prediction.outputs, ask))


def _summarise(
    model: SavedModel, name: str, notes: Notes, windows: np.ndarray, probabilities: np.ndarray
) -> Prediction:
    bars = np.c_[windows["first_bar"], windows["end_bar"]]
    usable, remarks = _by_metre(model, notes, bars)
    if notes.tempo.assumed and model.settings.tempo:
        remarks.append(f"it states no tempo, so {notes.tempo.bpm[0]:g} bpm is assumed")
    mean = probabilities[usable].mean(0, dtype=float)
    reason = model.strangeness(notes)
    return Prediction(
        name,
        **model.target.answer(mean, not reason),
        remarks=(*notes.remarks, *remarks, *_stand_ins(model, notes)),
        window_bars=bars[usable],
        window_probabilities=probabilities[usable],
        reason=reason or None,
        target=model.target,
    )


def _by_metre(model: SavedModel, notes: Notes, bars: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The windows to go by. A drum pattern means nothing in another metre; a tune still does."""
    known, (kinds, kind_of_bar) = model.description.metres, notes.bar_kinds
    shapes = set(map(_shape, known))
    is_foreign = np.array([bool(known) and _shape(str(kind)) not in shapes for kind in kinds])
    foreign_so_far = np.append(0, is_foreign[kind_of_bar].cumsum())
    usable = np.diff(foreign_so_far[bars])[:, 0] == 0
    if usable.all():
        return usable, []
    foreign = ", ".join(dict.fromkeys(str(kinds[n]) for n in np.flatnonzero(is_foreign)))
    fact = f"it has bars in {foreign}, and the model knows only {', '.join(known)}"
    is_in_part = model.settings.window != "bars" and not is_foreign[kind_of_bar[notes.bar]].all()
    if is_in_part or not notes.is_drum.all():
        return np.ones_like(usable), [f"{fact}, so its answer is less reliable"]
    if not usable.any():
        raise InputError(f"{fact}; train one on such files")
    return usable, [f"{fact}, so only {usable.sum()} of its {len(usable)} windows count"]


def _shape(metre: str) -> tuple[float, bool]:
    """A bar's length, and whether its beats come in threes: 2/2 is like 4/4, 6/8 unlike 3/4."""
    numerator, denominator = map(int, metre.split("/"))
    return numerator / denominator, numerator % 3 == 0 and numerator > 3


def _stand_ins(model: SavedModel, notes: Notes) -> list[str]:
    if not isinstance(model.fitted, NetworkModel):
        return []
    columns = model.fitted.encoder.columns
    if columns is EXACT["pitched"]:
        return []
    read_as = [
        f"pitch {pitch} is read as {columns.names[columns.of_pitch[DRUM_SOUNDS + pitch]]}"
        for pitch in np.unique(notes.pitch[notes.is_drum]).tolist()
        if pitch not in DRUM_NAMES
    ]
    return [", ".join(read_as)] if read_as else []
