"""Models other than networks."""
