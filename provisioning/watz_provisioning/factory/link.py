"""The station's line to a board: a serial port, a socket, or a command such as ssh."""

import contextlib
import os
import re
import select
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator

import serial

from watz_sdk.errors import WatzError

_POLL_SECONDS = 0.05
_KEPT_BYTES = 64 * 1024


class Link:
    def __init__(
        self, send: Callable[[bytes], object], receive: Callable[[], bytes], patience: float
    ) -> None:
        self.send = send
        self._receive = receive
        self._patience = patience
        self._heard = b""

    def expect(
        self, pattern: bytes, lack: str, *, repeating: bytes = b"", every: float = 2
    ) -> re.Match[bytes]:
        """Skip to the first match. A board that is still booting misses what it is sent."""
        deadline, next_try = time.monotonic() + self._patience, 0.0
        while not (found := re.search(pattern, self._heard, re.DOTALL)):
            if (now := time.monotonic()) > deadline:
                raise WatzError(f"The board gave no answer in {self._patience:g} s. {lack}")
            if repeating and now >= next_try:
                self.send(repeating)
                next_try = now + every
            self._heard = (self._heard + self._receive())[-_KEPT_BYTES:]
        self._heard = self._heard[found.end() :]
        return found


@contextlib.contextmanager
def over_port(address: str, baud: int, patience: float) -> Iterator[Link]:
    """The address is a device, or one of pySerial's URLs such as socket://HOST:PORT."""
    try:
        port = serial.serial_for_url(
            address, baud, timeout=_POLL_SECONDS, write_timeout=patience, exclusive=True
        )
    except (ValueError, serial.SerialException) as error:
        raise WatzError(f"Could not open {address}: {error}") from None
    try:
        with port:
            yield Link(port.write, lambda: port.read(4096), patience)
    except serial.SerialException as error:
        raise WatzError(f"The line to the board broke: {error}. Run this again.") from None


@contextlib.contextmanager
def over_command(command: str, patience: float) -> Iterator[Link]:
    """The command's standard input and output are the line."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError:
        raise WatzError(f"{command!r} is empty, or has a quote that is not closed.") from None
    pipe = subprocess.PIPE
    with subprocess.Popen([program, *arguments], bufsize=0, stdin=pipe, stdout=pipe) as process:
        assert process.stdin and process.stdout
        output = process.stdout.fileno()

        def receive() -> bytes:
            if not select.select([output], [], [], _POLL_SECONDS)[0]:
                return b""
            if not (data := os.read(output, 4096)):
                raise BrokenPipeError
            return data

        try:
            yield Link(process.stdin.write, receive, patience)
        except BrokenPipeError:
            raise WatzError(f"{program} ended before the board had answered.") from None
        finally:
            process.kill()
