"""What moved one answer. Each thing is taken away in turn, and the model is asked again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from datamodules.targets.target import Target
from datamodules.windows import scored_windows
from encoders.notes import Notes
from encoders.profiles.rows import Row
from encoders.profiles.statistics import statistics
from encoders.profiles.wording import in_words, is_plain, subject, value_text
from groovetree.explaining.aspects import without_each_aspect
from lightning_modules.models.blend import Blend, blended
from lightning_modules.models.row_model import RowModel
from lightning_modules.saved_model import SavedModel

MOST_STRETCHES = 32
MOST_WINDOWS = 8
LISTED_STATISTICS, LISTED_ASPECTS, LISTED_STRETCHES = 5, 3, 5
LEAST_SHARE = 0.15  # of the strongest effect of its kind, for another to be listed
LEAST_EFFECT = 1e-4


@dataclass(frozen=True)
class Feature:
    feature: str
    words: str
    effect: float
    """What it adds to the answer's log-odds, or to the value."""
    without: float
    """The probability or the value without it."""


@dataclass(frozen=True)
class Stretch:
    first_bar: int
    last_bar: int
    """Both count from 1."""
    effect: float
    without: float


@dataclass(frozen=True)
class Explanation:
    of: str
    """The most likely class or tag, or what the number is called."""
    features: list[Feature]
    """Named statistics, if the model reads them; then drums, voices and ways of playing."""
    bars: list[Stretch]


def explain(
    model: SavedModel,
    notes: Notes,
    outputs: np.ndarray,
    ask: Callable[[Iterable[Notes]], list[np.ndarray]],
) -> Explanation:
    """`ask` gives the outputs for changed tracks, and NaN for any that is refused."""
    weigh = _Weighing(model.target, outputs)
    aspects = list(without_each_aspect(notes))
    found = weigh.strongest(ask(changed for *_, changed in aspects))[:LISTED_ASPECTS]
    features = [Feature(*aspects[n][:2], effect, without) for n, effect, without in found]
    spans = _stretches(notes)
    silenced = (notes.changed(kept=(notes.bar < a) | (notes.bar >= b)) for a, b in spans)
    found = weigh.strongest(ask(silenced))[:LISTED_STRETCHES]
    bars = [Stretch(spans[n][0] + 1, spans[n][1], effect, without) for n, effect, without in found]
    name = model.classes[weigh.column]
    return Explanation(name, _statistics(model, notes, weigh) + features, bars)


class _Weighing:
    def __init__(self, target: Target, outputs: np.ndarray) -> None:
        self.target = target
        self.outputs = outputs
        self.column = int(outputs.argmax())

    def strongest(
        self, changed: Sequence[np.ndarray] | np.ndarray, unchanged: np.ndarray | None = None
    ) -> list[tuple[int, float, float]]:
        """Their places, effects and outputs. Of a probability, only those that raise it."""
        rows = np.array([self.outputs if unchanged is None else unchanged, *changed])
        own = level = rows[:, self.column]
        if self.target.has_probabilities:
            # The rest's own sum still tells apart what 1 - p would round to 0.
            rest = np.delete(rows, self.column, 1).sum(1) if self.target.is_exclusive else 1 - own
            level = np.log(own.clip(1e-300)) - np.log(rest.clip(1e-300))
        effects = np.nan_to_num(level[0] - level[1:])
        strength = effects if self.target.has_probabilities else np.abs(effects)
        least = max(LEAST_SHARE * strength.max(initial=0), LEAST_EFFECT * self.target.scale[1])
        order = np.argsort(-strength, kind="stable").tolist()
        return [(n, float(effects[n]), float(own[n + 1])) for n in order if strength[n] >= least]


def _stretches(notes: Notes) -> list[tuple[int, int]]:
    """Of equal numbers of bars, each with some of the notes and not all."""
    first = int(notes.bar[0])
    bars = -(-(notes.bar_count - first) // MOST_STRETCHES)
    spans = pairwise([*range(first, notes.bar_count, bars), notes.bar_count])
    return [span for span in spans if 0 < np.diff(notes.bar.searchsorted(span))[0] < len(notes)]


def _statistics(model: SavedModel, notes: Notes, weigh: _Weighing) -> list[Feature]:
    """Each is put at the training tracks' median, together with those that say the same."""
    fitted = model.fitted
    members = fitted.members if isinstance(fitted, Blend) else (fitted,)
    readers = {
        number: member
        for number, member in enumerate(members)
        if isinstance(member, RowModel) and member.settings.encoder == "statistics"
    }
    if not readers:
        return []
    subjects = list(dict.fromkeys(map(subject, statistics(notes))))
    answers = {n: _without_each(reader, notes, ["", *subjects]) for n, reader in readers.items()}
    if isinstance(fitted, Blend):
        of_members = fitted.answers([notes]).repeat(1 + len(subjects), 1)
        of_members[list(answers)] = list(answers.values())
        outputs = blended(model.target, of_members, fitted.weights)
    else:
        outputs = answers[0]
    reader = next(iter(readers.values()))
    return [
        Feature(*_described(reader, notes, subjects[n]), effect, without)
        for n, effect, without in weigh.strongest(outputs[1:], outputs[0])[:LISTED_STATISTICS]
    ]


def _rows(reader: RowModel, notes: Notes) -> tuple[list[str], np.ndarray]:
    """The statistics' names, and their values in a few windows."""
    windows = scored_windows([notes], reader.settings)
    rows = reader.rows([notes], windows[:: -(-len(windows) // MOST_WINDOWS)])
    return list(statistics(notes, reader.settings.without)), np.array([r.values for r in rows])


def _without_each(reader: RowModel, notes: Notes, subjects: list[str]) -> np.ndarray:
    names, values = _rows(reader, notes)
    is_gone = np.array(subjects)[:, None] == np.array(list(map(subject, names)))
    changed = np.where(is_gone[:, None], np.nan, values)  # a model takes NaN for the median
    outputs = reader.predict_rows([Row(row) for row in changed.reshape(-1, len(names))])
    return outputs.reshape(len(subjects), len(values), -1).mean(1)


def _described(reader: RowModel, notes: Notes, wanted: str) -> tuple[str, str]:
    """The subject's statistic that is most unusual here, and its words."""
    names, values = _rows(reader, notes)
    ranks, quartiles = reader.standing(values)
    own = [n for n, name in enumerate(names) if subject(name) == wanted] or [0]
    column = max(own, key=lambda n: abs(ranks[n]) * (1.5 if is_plain(names[n]) else 1))
    name, known = names[column], values[:, column][~np.isnan(values[:, column])]
    here = value_text(name, float(np.median(known))) if len(known) else "none"
    usual = " to ".join(dict.fromkeys(value_text(name, value) for value in quartiles[column]))
    return name, f"{in_words(name, ranks[column] > 0)}: {here}, where {usual} is usual"
