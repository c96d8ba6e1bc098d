"""The manual's measured results: recorded as small summaries, and written from those."""
