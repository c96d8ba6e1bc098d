"""What a saved model knows of its corpus, besides what it has learnt."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Literal

import numpy as np

from datamodules.augmentation.programmed_loops import generated_loops
from datamodules.by_track import by_track
from datamodules.cache import Arrays, code_key
from datamodules.corpus import Corpus
from datamodules.likeness.familiarity import Familiarity
from datamodules.likeness.signatures import signatures
from lightning_modules.models.blend import Blend
from lightning_modules.models.model import Model
from lightning_modules.plugins import origin
from lightning_modules.saved_model import Description, SavedModel
from lightning_modules.settings import RunSettings
from tune.definition.schema import Study

MOST_WITHOUT_BEATS = 0.1  # of its tracks, for a model to count as trained on real bars


class Packing:
    def __init__(self, corpus: Corpus, study: Study) -> None:
        self.corpus = corpus
        self.study = study
        self.seen = np.flatnonzero(
            [study.trains_on_all or t.split != "test" for t in corpus.tracks]
        )
        self._familiarity = cache(self._familiarity_of)

    def saved(self, model: Model, settings: RunSettings) -> SavedModel:
        metres = Counter(str(m) for notes in self.corpus.notes_of(self.seen) for m in notes.metres)
        target, members = self.corpus.target, model.settings if isinstance(model, Blend) else ()
        used = members or (settings,)
        reads_vectors = any(own.encoder == "vectors" for own in used)
        description = Description(
            settings=settings,
            members=members,
            classes=target.names,
            target=target.kind,
            scale=target.scale,
            plugins=_plugins(used),
            vector_width=len(self.corpus.tracks[0].notes.vector) * reads_vectors,
            trained_on=self.corpus.name,
            metres=tuple(metre for metre, _ in metres.most_common()),
            notice=self.study.notice,
            reads=self._reads(),
        )
        familiarity = self._familiarity(self.study.trains_on_all)
        return SavedModel(model, description, *self._marks, familiarity)

    def answers(self, split: str) -> np.ndarray:
        """For each track, whether a model names its class when it is scored in this split."""
        return self._answers_in_test if split == "test" else np.ones(len(self.corpus.tracks), bool)

    @cached_property
    def _answers_in_test(self) -> np.ndarray:
        strangeness = self._familiarity(False).strangeness
        return np.array([t.split != "test" or not strangeness(t.notes) for t in self.corpus.tracks])

    def _familiarity_of(self, with_test: bool) -> Familiarity:
        corpus = self.corpus
        own = np.flatnonzero([with_test or track.split != "test" for track in corpus.tracks])
        tracks, clusters = corpus.notes_of(own), corpus.clusters[own]
        if self.study.settings.generated_loops and corpus.instrument == "drums":
            loops = generated_loops(corpus.classes, self.study.settings.bars)[0][::2]
            tracks, clusters = tracks + loops, np.append(clusters, -1 - np.arange(len(loops)))
        return Familiarity.of(tracks, clusters)

    def _reads(self) -> Literal["stated bars", "any bars", "real bars"]:
        if self.study.keep_bars:
            return "stated bars"
        without = [notes.bars_are == "arbitrary" for notes in self.corpus.notes_of(self.seen)]
        return "any bars" if np.mean(without) > MOST_WITHOUT_BEATS else "real bars"

    @cached_property
    def _marks(self) -> tuple[frozenset[int], np.ndarray]:
        seen = self.corpus.notes_of(self.seen)

        def marks(numbers: range) -> Arrays:
            own = seen[numbers.start : numbers.stop]
            return {"digests": np.array([n.digest for n in own]), "signatures": signatures(own)}

        found = by_track(seen, marks, code_key("encoders", "datamodules/likeness"), "saving")
        return frozenset(found["digests"].tolist()), found["signatures"]


def _plugins(used: Sequence[RunSettings]) -> dict[str, dict[str, str]]:
    names = {"encoder": [own.encoder for own in used], "network": [own.kind for own in used]}
    found = {
        what: {name: origin(what, name) for name in own if origin(what, name)}
        for what, own in names.items()
    }
    return {what: own for what, own in found.items() if own}
