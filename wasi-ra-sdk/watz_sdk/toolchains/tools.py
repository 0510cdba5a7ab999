"""Finds and runs a toolchain's programs."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT
from watz_sdk.project import Project


def installed(name: str) -> Path:
    path = shutil.which(name)
    if path is None:
        raise WatzError(f"{name} is not installed. Run `make sdk` in {SOURCE_ROOT}.")
    return Path(path).absolute()


def run_tool(project: Project, command: Sequence[str | Path], variables: Mapping[str, str]) -> str:
    """Return its output. Diagnostics go to stderr as they come."""
    result = subprocess.run(
        command,
        cwd=project.directory,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        errors="replace",
    )
    if result.returncode != 0:
        raise WatzError(f"{project.name} did not build. Mend the errors above.")
    return result.stdout
