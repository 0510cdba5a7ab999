"""The settings, pins and patches that the layer shares with the emulated board's build."""

import re
from pathlib import Path


def setting(makefile: str, name: str) -> str:
    """The value of a line `NAME := value`."""
    found = re.search(rf"^{name} := (.*)$", Path(makefile).read_text(encoding="utf-8"), re.M)
    if not found:
        raise ValueError(f"{makefile} has no line `{name} := value`.")
    return found[1].strip()


def pinned_sha256(lock: str, name: str, version: str) -> str:
    for line in Path(lock).read_text(encoding="utf-8").splitlines():
        words = line.split()
        if words[:1] == [name] and words[3] == version:
            return words[4]
    raise ValueError(f"{lock} does not pin {name} {version}. Rename the recipe to its version.")


def patch_urls(folder: str) -> str:
    return " ".join(f"file://{patch.name}" for patch in sorted(Path(folder).glob("*.patch")))
