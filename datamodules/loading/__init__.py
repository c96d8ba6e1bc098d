"""Folders, zips and label tables, and the cache of read files."""
