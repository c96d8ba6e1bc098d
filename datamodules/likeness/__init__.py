"""Which tracks are the same music."""
