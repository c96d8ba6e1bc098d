"""Workers, and the runs that they do."""
