"""Groove, and the two generated demo corpora."""
