"""Tells one state of a fleet's `online/` folder from another."""

from pathlib import Path

from watz_sdk.formats import cbor
from watz_sdk.formats.fields import sha256


def fingerprint(folder: Path) -> str:
    """Hidden files are drafts, or the workings of a mounted Kubernetes secret."""
    paths = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    return sha256(cbor.encode({path.name: path.read_bytes() for path in paths}))[:8].hex()
