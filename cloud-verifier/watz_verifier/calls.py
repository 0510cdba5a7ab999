"""One request: who makes it, what it brings, and the transaction in which it changes things."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from watz_sdk.codes import Code
from watz_sdk.formats.refusal import Refusal
from watz_sdk.sizes import format_size
from watz_verifier.access.roles import ANYONE, Caller
from watz_verifier.audit.store import Change, audited
from watz_verifier.context import Context
from watz_verifier.database import Pool


@dataclass(slots=True)
class Incoming:
    context: Context
    request: Request
    address: str
    caller: Caller = ANYONE

    @property
    def pool(self) -> Pool:
        return self.context.pool

    def change(
        self, action: str, subject: str = "", *, fleet: bool = False
    ) -> contextlib.AbstractAsyncContextManager[Change]:
        """A transaction with its audit entry. Pass `fleet` if it may change what boards run."""
        return audited(self.context, self.caller.name, self.address, action, subject, fleet=fleet)

    async def stream(self, limit: int, what: str) -> AsyncIterator[bytes]:
        size = 0
        _check_size(int(self.request.headers.get("content-length", 0)), limit, what)
        async for piece in self.request.stream():
            size += len(piece)
            _check_size(size, limit, what)
            yield piece

    async def read(self, limit: int, what: str) -> bytes:
        body = bytearray()
        while True:  # not `stream`: this is on the path of every attestation
            message = await self.request.receive()
            if message["type"] != "http.request":
                raise Refusal(Code.MALFORMED, "The request ended early.")
            body += message.get("body", b"")
            _check_size(len(body), limit, what)
            if not message.get("more_body"):
                return bytes(body)


def _check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Refusal(Code.TOO_LARGE, f"{what} is over the limit of {format_size(limit)}.")


async def _of_request(request: Request) -> Incoming:
    incoming: Incoming = request.scope["watz.call"]
    incoming.request = request
    return incoming


Call = Annotated[Incoming, Depends(_of_request)]
