"""Keeps compiled code between local runs. The verifier never uses this."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

from watz_sdk.abi import check_imports
from watz_sdk.compiler import compile_module
from watz_sdk.paths import built

_SIZE_LIMIT = 1 << 30
_DIGEST_SIZE = 32


def cached_code(wasm: bytes, target: str, *, quick: bool = False) -> bytes:
    """As `compile_module`. A cache that is damaged or cannot be written only costs time."""
    check_imports(wasm)
    # Not its date: make touches the compiler whenever sources.lock changes.
    compiler = hashlib.sha256(built("aotc/watz-aotc").read_bytes()).hexdigest()
    name = hashlib.sha256(f"{target} {quick} {compiler} ".encode() + wasm)
    path = _folder() / name.hexdigest()
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[_DIGEST_SIZE:]).digest() == stored[:_DIGEST_SIZE]:
            path.touch()
            return stored[_DIGEST_SIZE:]
    code = compile_module(wasm, target=target, quick=quick)
    with contextlib.suppress(OSError):
        _store(path, hashlib.sha256(code).digest() + code)
    return code


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "watz", "code")


def _store(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)
    total = 0
    for entry in sorted(path.parent.iterdir(), key=lambda entry: -entry.stat().st_mtime):
        total += entry.stat().st_size
        if total > _SIZE_LIMIT:
            entry.unlink()
