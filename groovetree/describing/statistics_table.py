"""The named statistics of many files."""

from collections.abc import Iterable, Iterator

from encoders.errors import InputError, UsageError
from encoders.profiles.features import Features
from encoders.profiles.statistics import statistics
from encoders.settings import Instrument
from groovetree.inputs import Source, interpreted, name_of, unfold


def statistics_of_each(
    sources: Iterable[Source], instrument: Instrument | None, track: str | int | None
) -> Iterator[tuple[str, Features] | InputError]:
    """In order, with folders unfolded. Files are read whole unless an `instrument` is given."""
    for source in unfold(sources):
        wanted = instrument or getattr(source, "instrument", "all")
        try:
            yield name_of(source), statistics(interpreted(source, instrument=wanted, track=track))
        except UsageError:
            raise
        except InputError as error:
            yield error
