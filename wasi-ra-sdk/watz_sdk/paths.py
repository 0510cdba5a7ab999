"""Where the checkout keeps its sources and what `make setup` built."""

from pathlib import Path

from watz_sdk.errors import WatzError

SOURCE_ROOT = Path(__file__).resolve().parents[2]
SDK_ROOT = SOURCE_ROOT / "wasi-ra-sdk"
BUILD_ROOT = SOURCE_ROOT / "build"


def built(relative: str) -> Path:
    path = BUILD_ROOT / relative
    if not path.exists():
        raise WatzError(f"{path} is not built yet. Run `make setup` in {SOURCE_ROOT}.")
    return path
