"""Any kind of model, from its saved arrays."""

from collections.abc import Sequence

import numpy as np

from datamodules.targets.target import Target
from lightning_modules.models.blend import Blend
from lightning_modules.models.model import Arrays, Model, unnested
from lightning_modules.models.network_model import NetworkModel
from lightning_modules.settings import RunSettings


def load_model(
    arrays: Arrays, settings: RunSettings, target: Target, members: Sequence[RunSettings] = ()
) -> Model:
    if settings.model == "network":
        return NetworkModel.load(arrays, settings, target)
    if settings.model != "blend":
        from lightning_modules.models.row_model import RowModel  # SciPy is slow to import

        return RowModel.load(arrays, settings, target)
    parts = unnested(arrays)
    weights = np.concatenate([part.pop("weight") for part in parts])
    models = (load_model(*own, target) for own in zip(parts, members, strict=True))
    return Blend(tuple(models), tuple(members), weights, target)
