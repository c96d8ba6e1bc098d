"""A trained model as one safetensors file: arrays, and JSON that describes them. No pickle."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, Field, PositiveFloat

from datamodules.likeness.familiarity import Familiarity
from datamodules.likeness.signatures import SIGNATURE, have_signatures
from datamodules.targets.registry import TARGETS
from datamodules.targets.target import Target, TargetKind
from datamodules.windows import scored_windows
from encoders.beats.retiming import in_four_four
from encoders.errors import InputError, naming
from encoders.interpretation import AUTOMATIC, Interpretation
from encoders.kits.maps import GENERAL_MIDI
from encoders.notes import MAX_VECTOR_WIDTH, Notes
from encoders.settings import Settings
from lightning_modules.models.model import Model
from lightning_modules.models.registry import load_model
from lightning_modules.plugins import is_known, load_installed
from lightning_modules.settings import RunSettings

FORMAT_VERSION = 4
_METADATA_KEY = "groovetree"
_SEEN_KEY = "seen_tracks"
_SIGNATURES_KEY = "seen_signatures"  # from version 2 on
_FAMILIAR_KEYS = ("familiar_tracks", "familiar_reach")  # from version 3 on


class _Names(BaseModel):
    encoder: str = ""
    network: str = ""


class _Needs(BaseModel):
    version: int
    plugins: dict[str, dict[str, str]] = {}
    settings: _Names = _Names()
    members: tuple[_Names, ...] = ()


class Description(Settings):
    version: int = FORMAT_VERSION
    settings: RunSettings
    members: tuple[RunSettings, ...] = ()
    """Of a blend."""
    classes: tuple[str, ...] = Field(min_length=1)
    """Or the tags, or what the number is called."""
    target: TargetKind = "class"
    scale: tuple[float, PositiveFloat] = (0.0, 1.0)
    plugins: dict[str, dict[str, str]] = Field(default_factory=dict)
    """For encoders and for networks, the plug-in that each added one came from."""
    vector_width: int = Field(0, ge=0, le=MAX_VECTOR_WIDTH)
    """Of the user's own vectors, if it reads them."""
    trained_on: str
    metres: tuple[str, ...] = ()
    """Those of its training tracks. Empty if it may be given any."""
    notice: str = ""
    """A line that goes with every answer."""
    reads: Literal["as written", "stated bars", "any bars", "real bars"] = "as written"
    """How it wants files. All but the first have their drum map applied; the last two their beats
    found; and the last is no use where none can be found."""

    def make_target(self) -> Target:
        return TARGETS[self.target](self.classes, self.scale)


@dataclass(frozen=True)
class SavedModel:
    fitted: Model
    description: Description
    seen_tracks: frozenset[int] = field(default_factory=frozenset)
    """The digests of the notes that it was trained or validated on."""
    seen_signatures: np.ndarray = field(default_factory=lambda: np.empty(0, SIGNATURE))
    """Of the same tracks, to know them in other forms."""
    familiarity: Familiarity | None = None
    """Without it, the model names a class for any track."""

    @property
    def settings(self) -> RunSettings:
        return self.description.settings

    @property
    def classes(self) -> tuple[str, ...]:
        return self.description.classes

    @property
    def target(self) -> Target:
        return self.description.make_target()

    def interpretation(self, given: Interpretation) -> Interpretation:
        """How its training files were read, where the user says nothing else."""
        reads = self.description.reads
        drum_map = given.drum_map or (GENERAL_MIDI if reads == "as written" else None)
        return Interpretation(drum_map, given.keeps_bars or reads in ("as written", "stated bars"))

    def interpret(self, notes: Notes, given: Interpretation = AUTOMATIC) -> Notes:
        """A track in the drum map, the bars and the metre that the model was trained on."""
        reads, metres = self.description.reads, self.description.metres
        if self.description.vector_width not in (0, len(notes.vector)):
            raise InputError(
                f"the model reads a vector of {self.description.vector_width} numbers for each "
                f"file, and this one has {len(notes.vector) or 'none'}; give them with --vectors"
            )
        notes = self.interpretation(given).of(notes)
        if notes.bars_are == "arbitrary" and reads == "real bars":
            raise InputError(
                "its notes don't follow its bars and no beats can be found, and the model was "
                "trained on real bars; line it up with a click, or add --keep-bars"
            )
        if notes.is_drum.all() and "4/4" in metres and str(notes.metres[0]) not in metres:
            return in_four_four(notes)
        return notes

    def strangeness(self, notes: Notes) -> str:
        """Why it names no class for this track. Empty if it does."""
        return self.familiarity.strangeness(notes) if self.familiarity else ""

    def predict_windows(self, tracks: Sequence[Notes]) -> tuple[np.ndarray, np.ndarray]:
        """The tracks' windows, and for each the target's outputs."""
        windows = scored_windows(tracks, self.settings)
        return windows, self.fitted.predict(tracks, windows)

    def embed(self, notes: Notes) -> np.ndarray:
        """The mean of its windows' vectors."""
        return self.fitted.embed([notes], scored_windows([notes], self.settings)).mean(0)

    def has_seen(self, tracks: Sequence[Notes]) -> list[bool]:
        """Whether it was trained or validated on each track, or on a copy of it."""
        signed = have_signatures(tracks, self.seen_signatures)
        return [
            is_signed or notes.digest in self.seen_tracks
            for notes, is_signed in zip(tracks, signed, strict=True)
        ]

    def save(self, path: Path) -> None:
        path.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        about = self.description.model_copy(update={"version": FORMAT_VERSION})
        arrays = self.fitted.arrays() | {
            _SEEN_KEY: np.array(sorted(self.seen_tracks), np.int64),
            _SIGNATURES_KEY: self.seen_signatures.view(np.uint8),
        }
        if self.familiarity:
            arrays |= dict(zip(_FAMILIAR_KEYS, vars(self.familiarity).values(), strict=True))
        in_order = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        return safetensors.numpy.save(in_order, {_METADATA_KEY: about.model_dump_json()})

    @classmethod
    def load(cls, path: Path) -> Self:
        damage = "not a groovetree model, or a damaged one"
        with naming(path):
            try:
                with safetensors.safe_open(path, "np") as file:
                    text = (file.metadata() or {})[_METADATA_KEY]
                if plugins := _check_needs(_Needs.model_validate_json(text)):
                    damage = f"it does not fit the plug-in {plugins} as that is now; restore it"
                about = Description.model_validate_json(text)
                arrays = safetensors.numpy.load_file(path)
                seen = frozenset(arrays.pop(_SEEN_KEY).tolist())
                signed = np.empty(0, SIGNATURE)
                if about.version > 1:
                    signed = arrays.pop(_SIGNATURES_KEY).view(SIGNATURE).reshape(-1)
                else:  # it answered, and was scored, without the bars that its hops left over
                    settings = about.settings.model_copy(update={"every_bar": False})
                    about = about.model_copy(update={"settings": settings})
                if not all(np.isfinite(array).all() for array in arrays.values()):
                    raise ValueError("a weight is not a number")
                stored = [arrays.pop(key) for key in _FAMILIAR_KEYS if key in arrays]
                familiarity = Familiarity(*stored) if stored else None
                fitted = load_model(arrays, about.settings, about.make_target(), about.members)
                model = cls(fitted, about, seen, signed, familiarity)
                sample = Notes.of_one(about.settings.instrument)
                model.strangeness(sample)
                if about.settings.model != "network":  # torch has checked a network's shapes
                    model.predict_windows([replace(sample, vector=np.zeros(about.vector_width))])
                return model
            except OSError:
                raise InputError("can't be read; give the path of a saved model") from None
            except safetensors.SafetensorError, LookupError, TypeError, ValueError, RuntimeError:
                raise InputError(damage) from None


def _check_needs(needs: _Needs) -> str:
    """Returns the names of its plug-ins. Those names are only shown, and never loaded."""
    if needs.version > FORMAT_VERSION:
        raise InputError("saved by a newer groovetree; upgrade to open it")
    for what, name in (pair for names in (needs.settings, *needs.members) for pair in names):
        if name and not is_known(what, name):
            load_installed()
        if name and not is_known(what, name):
            plugin = needs.plugins.get(what, {}).get(name, "that it was trained with")
            raise InputError(
                f"it needs the {what} {name} of the plug-in {plugin}; if you trust that code, "
                "install it or name it with --plugin"
            )
    return ", ".join(
        sorted({own for origins in needs.plugins.values() for own in origins.values()})
    )
