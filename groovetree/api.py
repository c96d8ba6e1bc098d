"""The Python API. Each function imports what it needs, so that importing this is instant."""

from __future__ import annotations  # or help() would look for the names that only mypy imports

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from encoders.errors import InputError, UsageError

if TYPE_CHECKING:
    import numpy as np
    from pandas import DataFrame

    from datamodules.corpus import Corpus
    from datamodules.targets.target import TargetKind
    from encoders.notes import Notes
    from encoders.settings import Instrument
    from encoders.trees.nodes import Trees
    from groovetree.inputs import Source
    from groovetree.prediction import Prediction
    from lightning_modules.saved_model import SavedModel


def read(
    source: Source, *, instrument: Instrument | None = None, track: str | int | None = None
) -> Notes:
    """The notes of a file or a `PrettyMIDI`: by default its drums, if it has any."""
    from groovetree.inputs import read_source

    return read_source(source, instrument, track)


def find_beats(source: Source, *, drum_map: str | Path | None = None) -> Notes:
    """The notes in the bars that they really follow. See `bars_are` and `beats_seconds`."""
    from datamodules.loading.drum_map_file import interpretation_of
    from groovetree.inputs import in_real_bars

    return in_real_bars(source, interpretation_of(drum_map))


def parse(
    source: Source,
    *,
    timing_weight: float | None = None,
    grammar: str | Path | None = None,
    drum_map: str | Path | None = None,
    keep_bars: bool = False,
) -> Trees:
    """The rhythmic tree of each bar. `grammar` is the path of a grammar file.

    A file's beats are found first. `Notes` are parsed as they are, so that the trees fit them.
    """
    from datamodules.loading.drum_map_file import interpretation_of
    from encoders.notes import Notes
    from encoders.trees import parser
    from encoders.trees.grammar_file import read_grammar
    from groovetree.inputs import in_real_bars

    if not isinstance(source, Notes):
        source = in_real_bars(source, interpretation_of(drum_map, keep_bars))
    weight = parser.DEFAULT_TIMING_WEIGHT if timing_weight is None else timing_weight
    return parser.parse(source, weight, read_grammar(Path(grammar)) if grammar else "")


def to_musicxml(
    source: Source,
    *,
    title: str = "",
    timing_weight: float | None = None,
    grammar: str | Path | None = None,
    drum_map: str | Path | None = None,
    keep_bars: bool = False,
) -> str:
    """A score of the simplest reading; or of `parse`'s, with a `timing_weight` or `grammar`."""
    from datamodules.loading.drum_map_file import interpretation_of
    from encoders.errors import naming
    from encoders.notation.score import musicxml_text
    from encoders.notation.simplest import simplest_trees
    from groovetree.inputs import interpreted, name_of

    notes = interpreted(source, interpretation_of(drum_map, keep_bars))
    if timing_weight is None and grammar is None:
        trees = simplest_trees(notes)
    else:
        trees = parse(notes, timing_weight=timing_weight, grammar=grammar)
    with naming(title or name_of(source)):
        return musicxml_text(notes, trees, title)


def encode(
    source: Source, encoder: str = "lrt_tbpe", **settings: Any
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The values and the positions of each window, as a network gets them.

    `settings` are those of a study, such as `bars=8`.
    """
    from datamodules.batching.batches import EncodedTracks
    from datamodules.windows import scored_windows
    from encoders.registry import make_encoder
    from groovetree.inputs import interpreted
    from tune.definition.study_files import load_settings

    chosen = load_settings(settings | {"encoder": encoder})
    if chosen.bpe:
        raise UsageError("bpe is learnt from a network's training tracks; set it in a study")
    notes = interpreted(source, instrument=settings.get("instrument"))
    chosen = chosen.for_instrument(notes.instrument)
    track = EncodedTracks.encode(make_encoder(chosen), [notes], [""])
    return track.arrays(scored_windows([notes], chosen))


def features(
    sources: Source | Iterable[Source],
    *,
    instrument: Instrument | None = None,
    track: str | int | None = None,
) -> DataFrame:
    """Named statistics, with a row per file and folders unfolded. What a file lacks is NaN."""
    from pandas import DataFrame, Index

    from groovetree.describing.statistics_table import statistics_of_each

    names, rows = [], []
    for found in statistics_of_each(_several(sources), instrument, track):
        if isinstance(found, InputError):
            raise found
        names.append(found[0])
        rows.append(found[1])
    return DataFrame(rows, Index(names, name="file"))


def embed(
    sources: Source | Iterable[Source],
    model: str | Path | SavedModel | None = None,
    *,
    instrument: Instrument | None = None,
    track: str | int | None = None,
) -> np.ndarray:
    """A row per file, with folders unfolded: of its patterns, or as a model has it."""
    import numpy as np

    from groovetree.describing.embedding import Embedder

    rows, embedder = [], Embedder(_loaded(model) if model else None, instrument)
    for found in embedder.of_each(_several(sources), track):
        if isinstance(found, InputError):
            raise found
        rows.append(found[1])
    return np.array(rows)


def similar(
    source: Source,
    among: str | Path,
    model: str | Path | SavedModel | None = None,
    *,
    instrument: Instrument | None = None,
    track: str | int | None = None,
) -> list[dict[str, Any]]:
    """The readable files of a folder or zip, as `groovetree similar --format json` has them."""
    from groovetree.describing.embedding import Embedder
    from groovetree.describing.similarity import most_similar

    embedder = Embedder(_loaded(model) if model else None, instrument)
    found, _ = most_similar(source, Path(among).expanduser(), embedder, track)
    return [{"file": file, "similarity": similarity} for file, similarity in found.items()]


def add_encoder[Class: type](name: str) -> Callable[[Class], Class]:
    """A decorator that names a subclass of `Encoder`, for studies and saved models."""
    from lightning_modules.plugins import adding

    return adding("encoder", name)


def add_network[Class: type](name: str) -> Callable[[Class], Class]:
    """A decorator that names a torch module from a batch to `(windows, output_width)`."""
    from lightning_modules.plugins import adding

    return adding("network", name)


def load_corpus(
    data: str | Path,
    *,
    label: str | None = None,
    group: str | None = None,
    split: str | None = None,
    target: TargetKind | None = None,
    instrument: Instrument | None = None,
    drum_map: str | Path | None = None,
    keep_bars: bool = False,
) -> Corpus:
    """A folder, zip or table of labelled files, split as for a study. Options name columns."""
    from datamodules import sources
    from datamodules.loading.drum_map_file import interpretation_of
    from datamodules.loading.listing import Columns
    from datamodules.targets.registry import TARGETS

    if target not in (None, *TARGETS):
        raise UsageError(f"no target is named '{target}'; use {', '.join(TARGETS)}")
    columns = Columns(label=label, group=group, split=split, target=target)
    given = interpretation_of(drum_map, keep_bars)
    return sources.load_corpus(data, columns=columns, instrument=instrument, interpretation=given)


def inspect(data: str | Path | Corpus) -> dict[str, Any]:
    """Classes, near-duplicates and shortcuts, as `groovetree inspect --json` has them."""
    from datamodules.inspection.findings import inspect_corpus

    return inspect_corpus(load_corpus(data) if isinstance(data, str | Path) else data).model_dump()


def run_study(
    study: str | Path = "compare",
    data: str | Path | None = None,
    *,
    out: str | Path = "mlruns",
    jobs: int | None = None,
    label: str | None = None,
    group: str | None = None,
    split: str | None = None,
    plugins: Iterable[str | Path] = (),
    **settings: Any,
) -> dict[str, Any]:
    """Run or resume a study, and return what `--json` prints. `settings` are as for `--set`."""
    from datamodules.loading.listing import Columns
    from tune import study as running
    from tune.definition.study_files import load_study

    _load_plugins(plugins)
    if vectors := settings.get("vectors"):
        settings["vectors"] = str(vectors)
    loaded = load_study(str(study), (), settings, Columns(label=label, group=group, split=split))
    return running.as_json(*running.run_study(loaded, data, Path(out), jobs))


def load_model(
    model: str | Path = "drums", *, out: str | Path = "mlruns", plugins: Iterable[str | Path] = ()
) -> SavedModel:
    """By a shipped model's name, a path, or the id of an MLflow run in `out`."""
    from groovetree.model_lookup import find_model

    _load_plugins(plugins)
    return find_model(str(model), Path(out))


def predict(
    sources: Source | Iterable[Source],
    model: str | Path | SavedModel = "drums",
    *,
    track: str | int | None = None,
    drum_map: str | Path | None = None,
    keep_bars: bool = False,
    vectors: str | Path | None = None,
    explain: bool = False,
) -> list[Prediction]:
    """One prediction per file or `PrettyMIDI`, folders unfolded. A bad file's has an `error`."""
    from datamodules.loading.drum_map_file import interpretation_of
    from datamodules.loading.vector_table import VectorTable
    from groovetree.prediction import predict_each

    given = interpretation_of(drum_map, keep_bars)
    table = VectorTable(vectors) if vectors else None
    return list(predict_each(_loaded(model), _several(sources), track, given, table, explain))


def evaluate(
    model: str | Path | SavedModel,
    data: str | Path,
    *,
    on: str | None = None,
    label: str | None = None,
    split: str | None = None,
    drum_map: str | Path | None = None,
    keep_bars: bool = False,
    vectors: str | Path | None = None,
) -> dict[str, Any]:
    """A model's scores on labelled files, as `groovetree evaluate --json` has them."""
    from datamodules.loading.drum_map_file import interpretation_of
    from datamodules.loading.listing import Columns
    from groovetree.evaluation import evaluate_model

    columns, given = Columns(label=label, split=split), interpretation_of(drum_map, keep_bars)
    return evaluate_model(_loaded(model), data, columns, on, given, vectors).model_dump()


def _load_plugins(plugins: Iterable[str | Path]) -> None:
    from lightning_modules.plugins import load_plugins

    load_plugins([plugins] if isinstance(plugins, str | Path) else plugins)


def _several(sources: Source | Iterable[Source]) -> Iterable[Source]:
    return sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]


def _loaded(model: str | Path | SavedModel) -> SavedModel:
    return load_model(model) if isinstance(model, str | Path) else model
