"""What the recipes read from the repository and from a fleet's key folder."""

BBIMPORTS = ["keys", "repository"]
