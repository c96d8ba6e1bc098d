"""Corpora, splits, bar windows, sampling and batches."""
