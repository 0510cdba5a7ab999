"""What uvicorn's HTTP connections lack: limits on slow and endless requests, and one write each."""

import asyncio
import time
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from watz_sdk.formats.fields import KIB

PATIENCE_SECONDS = 30
_HEAD_LIMIT = 64 * KIB


class HttpConnection(HttpToolsProtocol):
    _head_size: int | None = 0  # None while a body is read

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._progress_at = time.monotonic()
        super().connection_made(cast(asyncio.Transport, _Joining(transport)))

    def data_received(self, data: bytes) -> None:
        if self._head_size is not None:
            self._head_size += len(data)
        super().data_received(data)
        if (self._head_size or 0) > _HEAD_LIMIT:
            self.send_400_response("The request's headers are over the limit of 64 KiB.")

    def on_headers_complete(self) -> None:
        self._head_size, self._progress_at = None, time.monotonic()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._progress_at = time.monotonic()
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_size = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._progress_at = time.monotonic()
        super().on_response_complete()

    def close_if_stalled(self, now: float) -> None:
        """All of a request's headers, and each piece of its body, must come within the patience."""
        answering = self.cycle and not self.cycle.response_complete
        if answering and (self._head_size is not None or self.flow.read_paused):
            self._progress_at = now  # the client is waiting for us
        elif now - self._progress_at > PATIENCE_SECONDS:
            self.transport.close()


class _Joining:
    """Sends an answer's head with its body: one TLS record and one system call, not two."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._held = transport, b""
        self._soon = asyncio.get_running_loop().call_soon
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held and data.startswith(b"HTTP/"):
            self._held = data
            self._soon(self._flush)
        else:
            held, self._held = self._held, b""
            self._transport.write(held + data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        if self._held and not self.is_closing():
            self.write(b"")
