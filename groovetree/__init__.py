"""The `groovetree` command."""
