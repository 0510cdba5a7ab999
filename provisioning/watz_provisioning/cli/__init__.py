"""The commands that work with emulated boards."""
