"""Reading the labelled files of a folder or zip: by a table if it has one, or else by folders."""

from pathlib import Path

from datamodules.builtin import groove
from datamodules.corpus import Collection, Track, reading_remarks
from datamodules.loading.class_folders import list_class_folders
from datamodules.loading.folder import TABLE_SUFFIXES, Folder, list_files, open_folder
from datamodules.loading.label_table import MAX_TABLE_BYTES, read_table
from datamodules.loading.listing import LabelledFile, Listing, with_labels_read
from datamodules.loading.notes_cache import read_files
from datamodules.loading.options import ReadingOptions
from datamodules.loading.table_listing import FILE_COLUMNS, find_table, list_table
from datamodules.targets.spellings import plain_label
from encoders.errors import InputError, naming
from encoders.interpretation import Interpretation
from encoders.reading.reader import MAX_FILE_BYTES, is_music, parse_notes
from encoders.settings import Instrument

SAMPLED_FILES = 25
MAX_GIVEN_FOLDS = 20
TABLE_FOLDERS = ("meta", "metadata", "labels", "annotations")


def collect(path: Path, options: ReadingOptions, cached: bool = True) -> Collection:
    """`path` is a folder, a zip, or a table beside its files.

    Groove without named columns gives the paper's selection, as a finished `Corpus`.
    """
    columns, source = options.columns, path if cached else None
    is_table = path.is_file() and path.suffix.lower() in (*TABLE_SUFFIXES, ".txt", ".xlsx")
    root = _home_of(path) if is_table else path
    name = root.resolve().name if root.is_dir() else root.stem
    with naming(path), open_folder(root) as opened:
        folder = opened if is_table else opened.without_wrapping()
        if (
            table_name := path.absolute().relative_to(root).as_posix()
            if is_table
            else find_table(folder, columns)
        ):
            with naming("" if is_table else table_name):
                table = read_table(folder.read(table_name, MAX_TABLE_BYTES), FILE_COLUMNS)
                if groove.is_grooves_table(table):
                    if not columns.named and columns.target in (None, "class"):
                        return groove.papers_corpus(table, folder, name, source, options)
                    table, columns = groove.for_other_labels(table, columns)
                listing = list_table(table, folder, columns)
        else:
            listing = list_class_folders(folder, columns)
        if columns.label:
            name += f" by {columns.label}"
        instrument = options.instrument or _instrument(listing.labelled, folder, options.of_bands)
        return _read(listing, folder, instrument, name, source, options.interpretation)


def _home_of(table: Path) -> Path:
    """Its own folder; or the one above, if it lies apart from the music like `meta/labels.csv`."""
    folder = table.absolute().parent
    apart = folder.name.lower() in TABLE_FOLDERS and not any(map(is_music, list_files(folder)))
    return folder.parent if apart else folder


def _instrument(labelled: list[LabelledFile], folder: Folder, of_bands: Instrument) -> Instrument:
    """Drums if most files have nothing else; `of_bands` if there are both."""

    def has(instrument: Instrument, name: str) -> bool:
        try:
            return bool(parse_notes(folder.read(name, MAX_FILE_BYTES), name, instrument))
        except InputError:
            return False

    sample = [listed.file for listed in labelled[:: len(labelled) // SAMPLED_FILES + 1]]
    pitched = {name for name in sample if has("pitched", name)}
    drums = {name for name in sample if has("drums", name)}
    if len(drums - pitched) > len(pitched):
        return "drums"
    return of_bands if drums else "pitched"


def _read(
    listing: Listing,
    folder: Folder,
    instrument: Instrument,
    name: str,
    source: Path | None,
    interpretation: Interpretation,
) -> Collection:
    listing = with_labels_read(listing)
    labelled, skipped = listing.labelled, dict(listing.skipped)
    if any(listed.split for listed in labelled):
        skipped |= {e.file: "it has no split, and others have" for e in labelled if not e.split}
        labelled = [listed for listed in labelled if listed.split]
    files = [listed.file for listed in labelled]
    found = read_files(folder, files, instrument, source, interpretation)
    read = found.each
    failed = {e.file: why for e, why in zip(labelled, read, strict=True) if isinstance(why, str)}
    folds = _given_folds(labelled)
    tracks = tuple(
        Track(
            e.file,
            e.label,
            e.split,
            notes,
            folds.get(e.file, {}),
            e.group,
            e.source,
            file_key=found.keys[e.file],
        )
        for e, notes in zip(labelled, read, strict=True)
        if not isinstance(notes, str)
    )
    if not tracks or len(tracks) < len(failed):
        example = next((f". {file}: {why}" for file, why in (failed | skipped).items()), "")
        raise InputError(f"only {len(tracks)} of its {len(labelled)} files can be read{example}")
    return Collection(
        name,
        tracks,
        skipped=skipped | failed,
        remarks=(*listing.remarks, *reading_remarks(tracks)),
        files_from_cache=found.from_cache,
        cache_entry=found.entry,
        spellings=listing.spellings,
        target_kind=listing.target,
        label_name=listing.label_name,
    )


def _given_folds(files: list[LabelledFile]) -> dict[str, dict[str, int]]:
    """By file. A table's folds may have any names."""
    named = {f.file: plain_label(f.fold) for f in files if f.fold and f.split != "test"}
    names = sorted(set(named.values()), key=lambda name: (len(name), name))
    if not 2 <= len(names) <= MAX_GIVEN_FOLDS:
        return {}
    return {file: {"take": names.index(name)} for file, name in named.items()}
