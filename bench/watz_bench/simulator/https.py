"""The least HTTP client that can post, so that making the load costs less than serving it."""

import asyncio
import re
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.refusal import Refusal

_LENGTH = re.compile(rb"\r\ncontent-length: (\d+)", re.IGNORECASE)
_CODE = re.compile(rb"\r\nwatz-code: (\d+)", re.IGNORECASE)
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    tls: ssl.SSLContext
    headers: str

    @classmethod
    def at(cls, url: str, authority: Path, token: str | None = None) -> Self:
        address = urlsplit(url)
        headers = f"Host: {address.netloc}\r\n"
        if token:
            headers += f"Authorization: Bearer {token}\r\n"
        tls = ssl.create_default_context(cafile=authority)
        return cls(address.hostname or "", address.port or 443, tls, headers)


class Connection:
    """Opened on first use, and kept alive until `close`."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def post(self, path: str, body: bytes = b"") -> bytes:
        server = self._server
        kind = "json" if body.startswith(b"{") else "cbor"
        head = f"POST {path} HTTP/1.1\r\n{server.headers}Content-Type: application/{kind}\r\n"
        async with asyncio.timeout(_PATIENCE_SECONDS):
            if self._streams is None or self._streams[0].at_eof():
                self.close()
                self._streams = await asyncio.open_connection(
                    server.host, server.port, ssl=server.tls
                )
            reader, writer = self._streams
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
            answer = await reader.readuntil(b"\r\n\r\n")
            content = await _read_body(reader, answer)
        if code := _CODE.search(answer):
            raise Refusal(Code(int(code[1])))
        if answer[9:12] != b"200":
            raise WatzError(f"{path} answered {answer[9:12].decode()}: {content[:300]!r}")
        return content


async def post_all(
    connections: Sequence[Connection], path: str, bodies: Sequence[bytes]
) -> list[bytes]:
    """Keep every connection busy until all are sent. Answers are in the order of the bodies."""
    answers, numbers = [b""] * len(bodies), iter(range(len(bodies)))

    async def work(connection: Connection) -> None:
        for number in numbers:
            answers[number] = await connection.post(path, bodies[number])

    await asyncio.gather(*map(work, connections))
    return answers


async def _read_body(reader: asyncio.StreamReader, head: bytes) -> bytes:
    if length := _LENGTH.search(head):
        return await reader.readexactly(int(length[1]))
    chunks = []
    while size := int(await reader.readline(), 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    await reader.readline()
    return b"".join(chunks)
