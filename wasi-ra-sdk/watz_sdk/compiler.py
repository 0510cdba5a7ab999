"""Turns a module into the board's native code, in a child process that holds no keys.

The child gives up every way to open a file, a socket or a process before it parses the module
(wasi-ra-sdk/compiler/confine.c). This side bounds what it may consume.
"""

import platform
import resource
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from watz_sdk.abi import check_imports
from watz_sdk.errors import WatzError
from watz_sdk.formats.bundle import TARGET
from watz_sdk.paths import built
from watz_sdk.sizes import format_size

_X86_TARGET = "x86_64-wamr2.4.3-1"
# What the host port runs.
HOST_TARGET = _X86_TARGET if platform.machine() == "x86_64" else TARGET
_TARGET_OPTIONS: dict[str, list[str]] = {TARGET: [], _X86_TARGET: ["--x86-64"]}
TARGETS = list(_TARGET_OPTIONS)

_MIB = 1 << 20
_GIB = 1 << 30


@dataclass(frozen=True)
class Limits:
    cpu_seconds: int
    wall_seconds: float
    memory: int
    output: int

    @classmethod
    def for_size(cls, size: int) -> Self:
        """Grow with the module, so that a small hostile one cannot take what a big one needs."""
        mebibytes = size // _MIB + 1
        cpu_seconds = min(180 * mebibytes, 3600)
        return cls(cpu_seconds, 4 * cpu_seconds, min(2 + mebibytes, 16) * _GIB, 256 * _MIB)


def compile_module(
    wasm: bytes, limits: Limits | None = None, *, target: str = TARGET, quick: bool = False
) -> bytes:
    """Return AOT code; the same module always gives the same bytes. Safe to call from threads.

    With `quick`, the code is not optimised. That is for the host port only.
    """
    return _compile(wasm, [*_TARGET_OPTIONS[target], *(["--quick"] if quick else [])], limits)


def check_module(wasm: bytes) -> None:
    """Refuse a module that is not valid, or needs an import or a feature that a board lacks."""
    _compile(wasm, ["--check"], None)


def _compile(wasm: bytes, options: list[str], limits: Limits | None) -> bytes:
    check_imports(wasm)
    limits = limits or Limits.for_size(len(wasm))
    with tempfile.TemporaryDirectory(prefix="watz-aotc-") as name:
        output, errors = Path(name, "out.aot"), Path(name, "errors")
        status = _run(wasm, options, output, errors, limits)
        if status == 0:
            return output.read_bytes()
        with errors.open(errors="replace") as text:
            line = text.readline(500).strip()
    raise WatzError(_explain(status, "".join(filter(str.isprintable, line)), limits))


def _run(wasm: bytes, options: list[str], output: Path, errors: Path, limits: Limits) -> int:
    with (
        errors.open("wb") as error_file,
        subprocess.Popen(
            [built("aotc/watz-aotc"), *options, "-", output],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=error_file,
            cwd=output.parent,
            env={},
        ) as child,
    ):
        try:
            # The child waits for its input, so these are in force before it does any work.
            _restrict(child.pid, limits)
            child.communicate(wasm, timeout=limits.wall_seconds)
        except subprocess.TimeoutExpired:
            raise WatzError(_over_limit(f"{limits.wall_seconds:g} s")) from None
        finally:
            child.kill()
    return child.returncode


def _restrict(pid: int, limits: Limits) -> None:
    for kind, soft, hard in (
        # The soft limit's signal tells this cause from others.
        (resource.RLIMIT_CPU, limits.cpu_seconds, limits.cpu_seconds + 1),
        (resource.RLIMIT_AS, limits.memory, limits.memory),
        (resource.RLIMIT_FSIZE, limits.output, limits.output),
        (resource.RLIMIT_CORE, 0, 0),
    ):
        inherited = resource.getrlimit(kind)[1]
        if inherited == resource.RLIM_INFINITY or inherited > hard:
            resource.prlimit(pid, kind, (soft, hard))


def _explain(status: int, message: str, limits: Limits) -> str:
    if status == -signal.SIGXCPU:
        return _over_limit(f"{limits.cpu_seconds} s of processor time")
    if status == -signal.SIGXFSZ:
        return _over_limit(f"{format_size(limits.output)} of output")
    if any(sign in message for sign in ("out of memory", "bad_alloc", "allocate memory")):
        return _over_limit(f"{format_size(limits.memory)} of memory")
    if status == 1 and message:
        return message
    ending = signal.strsignal(-status) if status < 0 else f"status {status}"
    return f"The compiler failed on this module ({ending}). {message}".strip()


def _over_limit(limit: str) -> str:
    return (
        f"Compiling the module went over the limit of {limit}. "
        "Make the module, or its largest functions, smaller."
    )
