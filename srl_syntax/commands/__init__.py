"""The `srl-syntax` command, with one module for each subcommand."""
