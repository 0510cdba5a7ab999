"""Runs the programs beside this file on the host port, built with the sanitizers."""

import json
import socket
import subprocess
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from watz_provisioning.emulator.host import SANITIZED_PROGRAM, HostDevice
from watz_sdk.build import build_project
from watz_sdk.formats.manifest import Manifest

PROGRAMS = Path(__file__).parent / "programs"
TRAPPED, REFUSED, STOPPED = 134, 125, 143
PATIENCE = 300


@cache
def program(name, *flags):
    with tempfile.TemporaryDirectory() as folder:
        settings = {"name": "test", "sources": [str(PROGRAMS / f"{name}.c")], "flags": flags}
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        Path(folder, "watz.toml").write_text("".join(lines))
        return build_project(Path(folder)).read_bytes()


def pattern(size, start=0):
    """Byte N is N % 251."""
    return (bytes(range(251)) * (size // 251 + 2))[start % 251 :][:size]


class Host:
    def __init__(self, folder, stack):
        self.device, self.stack = HostDevice(folder, SANITIZED_PROGRAM), stack
        self.settings, self.manifest = {}, Manifest()

    def allow(self, **values):
        self.manifest = replace(self.manifest, **values)

    def command(self, wasm, *arguments, app=None):
        words = [str(word).encode() for word in arguments]
        release = self.device.release(wasm, self.manifest)
        return self.device.hand_over(self.device.documents(release, words, app=app), self.settings)

    def start(self, wasm, *arguments, app=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = self.command(wasm, *arguments, app=app)
        process = self.stack.enter_context(subprocess.Popen(command, **pipes | options))
        self.stack.callback(process.kill)
        return process

    def run(self, wasm, *arguments, input=b"", **options):
        return finish(self.start(wasm, *arguments, **options), input)

    def address(self, scheme="tcp"):
        """A free port on loopback. A TCP one stays ours, and the app can still listen on it."""
        kind = socket.SOCK_STREAM if scheme == "tcp" else socket.SOCK_DGRAM
        holder = self.stack.enter_context(socket.socket(type=kind))
        holder.bind(("127.0.0.1", 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        address = f"{scheme}://127.0.0.1:{holder.getsockname()[1]}"
        if scheme == "udp":
            holder.close()
        return address


def finish(process, input=b""):
    stdout, stderr = process.communicate(input, timeout=PATIENCE)
    return process.returncode, (stdout or b"").decode(), (stderr or b"").decode()
