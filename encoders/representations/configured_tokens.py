"""MidiTok with the user's own settings. It then sees tempi, metres and programs too."""

import inspect
import json
import re
import warnings
from functools import cache
from typing import Any

import numpy as np

from encoders.encoder import Encoded
from encoders.errors import InputError, UsageError
from encoders.midi import symusic_score
from encoders.notes import ANTICIPATION_BEATS, Notes
from encoders.settings import EncoderSettings

PAD = 0
_OF_ONE_SCHEME = ("max_duration", "max_bar_embedding", "use_bar_end_tokens", "add_trailing_bars")
_UNREAD = ("use_sustain_pedals", "use_pitch_bends", "use_control_changes")


@cache
def configured_tokenizer(scheme: str, settings: EncoderSettings) -> Any:
    import miditok  # slow to import

    known = {*inspect.signature(miditok.TokenizerConfig).parameters, *_OF_ONE_SCHEME} - {"kwargs"}
    ours = {
        "drums_pitch_range": (0, 127),
        "beat_res": {(0, 4): settings.token_grid, (4, 12): 4},
        "use_programs": settings.instrument == "all",
        "special_tokens": ["PAD"],
    }
    try:
        given = json.loads(settings.miditok, object_hook=_as_miditok_wants)
        for name in given.keys() - known:  # it would take any name in silence
            raise UsageError(f"MidiTok has no setting '{name}'; see its TokenizerConfig")
        for name in filter(given.get, _UNREAD):
            raise UsageError(f"miditok: only notes, tempi and metres are read; leave out {name}")
        fixed = {"one_token_stream_for_programs": True}
        return getattr(miditok, scheme)(miditok.TokenizerConfig(**ours | given | fixed))
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise UsageError(f"MidiTok refuses these settings ({error}); see its manual") from None


def configured_tokens(tokenizer: Any, notes: Notes) -> Encoded:
    """Without programs, all parts are one."""
    if not tokenizer.config.use_programs:
        is_drum = np.full(len(notes), notes.is_drum.all())
        notes = notes.changed(part=0 * notes.part, program=0 * notes.program, is_drum=is_drum)
    try:
        with warnings.catch_warnings(action="ignore"):
            score = tokenizer.preprocess_score(symusic_score(notes))
            found = tokenizer.encode(score, no_preprocess_score=True)
    except (ValueError, LookupError) as error:
        raise InputError(f"MidiTok can't encode it with these settings ({error})") from None
    sequences = found if isinstance(found, list) else [found]
    ids = np.array([number for own in sequences for number in own.ids], np.int32)
    beats = np.array([event.time for own in sequences for event in own.events]) / score.tpq
    early = np.maximum.accumulate(beats) + ANTICIPATION_BEATS
    bar = (np.searchsorted(notes.bar_lines_beats, early) - 1).clip(0, notes.bar_count - 1)
    emptied = np.setdiff1d(notes.bar, bar)  # by its grid, or by its range of pitches
    places = np.searchsorted(bar, emptied)
    return Encoded.from_bars(notes, np.insert(ids, places, PAD), np.insert(bar, places, emptied))


def _as_miditok_wants(mapping: dict[str, Any]) -> dict[Any, Any]:
    """JSON has no tuples, and only text as keys: `0_4` or `(0, 4)` is a span of beats."""

    def key(text: str) -> Any:
        numbers = () if re.search(r"[a-z]", text) else tuple(map(int, re.findall(r"\d+", text)))
        return numbers[0] if len(numbers) == 1 else numbers or text

    pairs = [
        (key(k), tuple(v) if k.endswith("range") and isinstance(v, list) else v)
        for k, v in mapping.items()
    ]
    return dict(sorted(pairs, key=lambda pair: pair[0]))
