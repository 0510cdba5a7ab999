"""The error that the command line prints as one message."""


class WatzError(Exception):
    """A failure whose text names the cause and the next step."""
