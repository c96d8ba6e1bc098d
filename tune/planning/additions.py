"""The contestants that a user brings: vectors, and the encoders and networks of plug-ins."""

from typing import Any

from datamodules.corpus import Corpus
from encoders.errors import UsageError
from lightning_modules.plugins import ADDED
from tune.definition.models import study_models
from tune.definition.schema import Study


def with_additions(study: Study, corpus: Corpus) -> Study:
    """They come right after the models that a blend starts from, so the budget reaches them."""
    encoders = {model.settings.encoder for model in study_models(study, study.settings)}
    added: list[dict[str, Any]] = []
    if "vectors" in encoders and not study.vectors:
        raise UsageError("the encoder `vectors` reads your own; name their file with --vectors")
    if study.vectors and "vectors" not in encoders:
        if not study.is_contest:
            raise UsageError(f"no model of {study.name} reads vectors; use --study compare")
        added.append({"encoder": "vectors", "model": ["kernel", "linear"], "window": "track"})
    if study.tries_plugins:
        steps = "beat_grid" if corpus.instrument == "drums" else "note_fields"
        for encoder in ADDED["encoder"]:
            added.append({"encoder": encoder, "model": "kernel", "window": "track"})
            added.append({"encoder": encoder, "network": ["conv", *ADDED["network"]]})
        added += [{"encoder": steps, "network": network} for network in ADDED["network"]]
    if not added:
        return study
    models, founders = study.models or [{}], max(study.blend, 1)
    return study.model_copy(update={"models": [*models[:founders], *added, *models[founders:]]})
