"""Runs the vendors' signing tools."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from watz_sdk.errors import WatzError


def run_tool(
    command: Sequence[str | Path],
    *,
    stdin: str = "",
    folder: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> str:
    """Return what it prints."""
    name = Path(command[0]).name
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            input=stdin,
            capture_output=True,
            errors="replace",
            check=False,
        )
    except FileNotFoundError:
        raise WatzError(f"{name} is missing. Run `make setup`.") from None
    if result.returncode != 0:
        said = (result.stdout + result.stderr).strip() or f"status {result.returncode}"
        raise WatzError(f"{name} failed: {said}")
    return result.stdout
