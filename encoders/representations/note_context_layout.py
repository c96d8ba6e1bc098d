"""What `note_context` stores of a note, and where each feature lies in its step."""

import numpy as np

GRID = 24
NOTE = ("onset", "bar", "in_bar", "bar_length", "duration", "pitch", "role", "is_drum")

LONGEST_INTERVAL = 12
LENGTHS = np.array([3, 4, 6, 8, 9, 12, 16, 18, 24, 36, 48, 72])
BAR_LAGS, BEAT_LAGS = 7, 2
_FEATURES = {
    "interval": 2 * LONGEST_INTERVAL + 1,
    "length": len(LENGTHS),
    "place in beat": 12,
    "beat": 4,
    "bar": 8,
    "bar length": 3,
    "degree": 13,  # for drums, the part of the kit
    "facts": 7,
    # Whether a note starts so many bars or beats before, and has this length, pitch and motion.
    "echo": 4 * (BAR_LAGS + BEAT_LAGS),
    # The longest passage that ends here and was heard before: exactly or in outline, and whole
    # bars, whole beats or any time earlier.
    "repeat": 2 * 3,
}
INTERVAL, LENGTH, PLACE, BEAT, BAR, BAR_LENGTH, DEGREE, FACTS, ECHO, REPEAT, WIDTH = np.cumsum(
    [0, *_FEATURES.values()]
).tolist()
