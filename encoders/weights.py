"""The weights of the small networks that ship with the encoders."""

from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy


@cache
def load_weights(path: Path) -> dict[str, np.ndarray]:
    """They are stored in float16, which NumPy multiplies slowly."""
    stored = safetensors.numpy.load_file(path)
    return {name: array.astype(np.float32) for name, array in stored.items()}
