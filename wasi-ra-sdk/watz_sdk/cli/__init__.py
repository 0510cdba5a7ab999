"""The `watz` command."""
