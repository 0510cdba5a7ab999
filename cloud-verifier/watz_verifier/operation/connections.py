"""What uvicorn's HTTP connections lack: limits on slow and endless requests, and one write each."""

import asyncio
import time
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from watz_sdk.formats.fields import KIB

PATIENCE_SECONDS = 30
_HEAD_LIMIT = 64 * KIB
_MOST_HELD = 8 * KIB


class HttpConnection(HttpToolsProtocol):
    _head_size: int | None = 0  # None while a body is read

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._progress_at = time.monotonic()
        super().connection_made(cast(asyncio.Transport, _Joining(transport, self.loop)))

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
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()  # with no timer of uvicorn's: `close_if_stalled` serves

    def close_if_stalled(self, now: float) -> None:
        """All of a request's headers, and each piece of its body, must come within the patience."""
        answering = self.cycle and not self.cycle.response_complete
        if answering and (self._head_size is not None or self.flow.read_paused):
            self._progress_at = now  # the client is waiting for us
        elif now - self._progress_at > PATIENCE_SECONDS:
            self.transport.close()


class _Joining:
    """Holds small writes until the loop's next turn.

    An answer's head and body are then one TLS record and one system call, and the answers of a
    batch are all made before any is sent, which keeps the processor's caches warm for both.
    """

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._held = transport, b""
        self._soon = loop.call_soon
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held:
            self._soon(self._flush)
        self._held += data
        if len(self._held) > _MOST_HELD:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        held, self._held = self._held, b""
        if held and not self.is_closing():
            self._transport.write(held)
