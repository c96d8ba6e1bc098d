"""The subcommands of `groovetree`. Each imports what it needs, so that --help is quick."""
