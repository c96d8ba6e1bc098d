"""What to know about a corpus before trusting a score on it."""
