"""The self-checking programs that the host port's tests run too."""

from watz_sdk.formats.manifest import Manifest
from watz_sdk.paths import SOURCE_ROOT

from .harness import c_app

PROGRAMS = SOURCE_ROOT / "device-firmware/runtime/tests/programs"
SMALL = 2 << 20


def program(name, *flags):
    return c_app(str(PROGRAMS / name), flags=flags)


def outcome(result):
    return result.status, result.stdout.decode(), result.stderr.decode()


def run_with_settings(bench, settings, wasm, *arguments, agent="watzctl", **options):
    """Run with more lines in watz.conf, and perhaps with another agent."""
    command = bench.install(bench.documents(wasm, *arguments, **options))
    script = "cat /etc/watz/watz.conf - >/tmp/$$.conf && "
    script += command.replace("watzctl", f"{agent} --config /tmp/$$.conf", 1)
    return outcome(bench.board.run("sh", "-c", script, stdin=settings.encode()))


def both_ways(*addresses, **more):
    return Manifest(listen=addresses, connect=addresses, **more)


def pattern(size):
    """Byte N is N % 251."""
    return (bytes(range(251)) * (size // 251 + 1))[:size]
