"""A project's .watz folder: copies of the SDK's files for Cargo, Go and editors, and build output.

The library is copied because Cargo mixes the path of one that lies outside the project into its
symbols. It also leaves no path of this machine in Cargo.toml or go.mod.
"""

from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.paths import SDK_ROOT
from watz_sdk.project_file import SCHEMA

SUPPORT_FOLDER = ".watz"
_LIBRARY_FILES = {"rust": ("Cargo.toml", "src/*.rs"), "go": ("go.mod", "*.go")}


def refresh_support_folder(project: Path, language: str) -> None:
    """Files that are up to date keep their times, so nothing is compiled again."""
    folder, library = project.resolve() / SUPPORT_FOLDER, SDK_ROOT / language
    wanted = {folder / ".gitignore": b"*\n", folder / SCHEMA.name: SCHEMA.read_bytes()}
    present: set[Path] = set()
    for pattern in _LIBRARY_FILES.get(language, ()):
        for source in library.glob(pattern):
            wanted[folder / "sdk" / source.relative_to(library)] = source.read_bytes()
        present.update((folder / "sdk").glob(pattern))
    for path in (*wanted, *present):
        if path.resolve() != path:
            raise WatzError(
                f"A link leads {path} to {path.resolve()}, which a build would overwrite. "
                "Remove the link."
            )
    for outdated in present - set(wanted):
        outdated.unlink()
    for path, content in wanted.items():
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
