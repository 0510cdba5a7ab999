"""Runs a command as root on a development board, through its watz-devd."""

import contextlib
import socket
import struct
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum

from watz_sdk.errors import WatzError

Sink = Callable[[bytes], object]

_HEADER = struct.Struct(">BI")
_FRAME_LIMIT = 65536


class _Frame(IntEnum):
    TOKEN = 1
    COMMAND = 2
    STDIN = 3
    STDOUT = 4
    STDERR = 5
    EXIT = 6


class ChannelError(WatzError):
    """The board did not answer, or broke off."""


def run_command(
    port: int,
    token: bytes,
    argv: Sequence[str],
    stdin: Iterable[bytes],
    stdout: Sink,
    stderr: Sink,
    timeout: float | None,
) -> int:
    """Return the exit status. `timeout` bounds a silence. Leaving early ends the command."""
    with _as_channel_error():
        connection = socket.create_connection(("127.0.0.1", port), timeout)
    with connection:
        try:
            with _as_channel_error():
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                _send(connection, _Frame.TOKEN, token)
                _send(connection, _Frame.COMMAND, b"".join(w.encode() + b"\0" for w in argv))
            threading.Thread(target=_feed, args=(connection, stdin), daemon=True).start()
            for kind, data in _frames(connection):
                if kind == _Frame.EXIT:
                    return data[0]
                (stdout if kind == _Frame.STDOUT else stderr)(data)
        finally:
            # Closing alone would not wake the thread that feeds the input.
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
    raise ChannelError("The board closed the connection before the command ended.")


@contextlib.contextmanager
def _as_channel_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ChannelError(f"The board does not answer: {error.strerror or error}.") from None


def _send(connection: socket.socket, kind: _Frame, data: bytes) -> None:
    connection.sendall(_HEADER.pack(kind, len(data)) + data)


def _feed(connection: socket.socket, stdin: Iterable[bytes]) -> None:
    # A command may end without reading its input.
    with contextlib.suppress(OSError):
        for piece in stdin:
            for start in range(0, len(piece), _FRAME_LIMIT):
                _send(connection, _Frame.STDIN, piece[start : start + _FRAME_LIMIT])
        _send(connection, _Frame.STDIN, b"")


def _frames(connection: socket.socket) -> Iterator[tuple[int, bytes]]:
    with _as_channel_error(), connection.makefile("rb") as stream:
        while len(header := stream.read(_HEADER.size)) == _HEADER.size:
            kind, size = _HEADER.unpack(header)
            if len(data := stream.read(size)) != size:
                return
            yield kind, data
