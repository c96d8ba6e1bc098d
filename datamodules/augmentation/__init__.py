"""More training windows than the corpus has."""
