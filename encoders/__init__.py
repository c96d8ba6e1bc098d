"""From a file to notes, and from notes to a sequence. NumPy and numba only."""
