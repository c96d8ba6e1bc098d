"""Drum maps: the known ones, and which one a file is in."""
