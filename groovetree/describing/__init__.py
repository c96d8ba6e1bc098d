"""Files as numbers: named statistics, vectors, and likeness."""
