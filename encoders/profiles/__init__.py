"""Profiles: a whole track described in one row."""
