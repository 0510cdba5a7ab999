"""Secrets at rest: sealed a chunk at a time, so that none is ever whole in memory or plain on disk.

A stored chunk is as long as a record of msg3.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from watz_sdk.formats.channel import RECORD_SIZE, seal, unseal
from watz_verifier.context import Context
from watz_verifier.database import Connection
from watz_verifier.keys.wrapping import KeyRing, new_data_key

VERSIONS_KEPT = 5
_CHUNKS_AT_ONCE = 16


@dataclass(frozen=True)
class StoredSecret:
    id: bytes
    version: int
    size: int
    groups: list[str] | None  # None grants it on every board
    unvetted: bool
    wrapped_key: bytes
    first_chunk: bytes | None  # sealed


async def save_secret(
    db: Connection,
    ring: KeyRing,
    app: str,
    name: str,
    pieces: AsyncIterator[bytes],
    releases: list[bytes] | None,
) -> int:
    """Add a version and return its number. No board receives it yet."""
    stored_id, key = await new_data_key(db, ring)
    size = await _save_chunks(db, stored_id, key, pieces)
    # The row is locked first, so that the next statement sees every version before this one.
    await db.execute(
        "INSERT INTO secrets VALUES ($1, $2, 0) ON CONFLICT (app, name) DO UPDATE SET app = $1",
        *(app, name),
    )
    version: int = await db.fetchval(
        """INSERT INTO secret_versions (id, app, name, version, size, releases)
           SELECT $3, $1, $2, coalesce(max(version), 0) + 1, $4, $5
           FROM secret_versions WHERE app = $1 AND name = $2 RETURNING version""",
        *(app, name, stored_id, size, releases),
    )
    return version


async def read_secret(
    context: Context, secret: StoredSecret, device_id: str
) -> AsyncIterator[bytes]:
    """Yield the chunks, and stop early if the board is revoked meanwhile."""
    key = context.keys.ring.unwrap(secret.wrapped_key, secret.id)
    if secret.first_chunk:
        yield unseal(key, 0, secret.first_chunk)
    for first in range(1, -(-secret.size // RECORD_SIZE), _CHUNKS_AT_ONCE):
        # A query for each batch: a slow board must not hold a connection.
        rows = await context.quick.fetch(
            """SELECT sealed FROM secret_chunks
               WHERE secret_version = $1 AND number >= $2 AND number < $3
                 AND EXISTS (SELECT FROM devices WHERE id = $4 AND standing = 'endorsed')
               ORDER BY number""",
            *(secret.id, first, first + _CHUNKS_AT_ONCE, device_id),
        )
        if not rows:
            return
        for number, row in enumerate(rows, first):
            yield unseal(key, number, row["sealed"])


async def _save_chunks(
    connection: Connection, stored_id: bytes, key: bytes, pieces: AsyncIterator[bytes]
) -> int:
    size = 0
    async for batch in _batches(pieces, _CHUNKS_AT_ONCE * RECORD_SIZE):
        chunks = (batch[start : start + RECORD_SIZE] for start in range(0, len(batch), RECORD_SIZE))
        numbered = enumerate(chunks, size // RECORD_SIZE)
        await connection.executemany(
            "INSERT INTO secret_chunks VALUES ($1, $2, $3)",
            [(stored_id, number, seal(key, number, chunk)) for number, chunk in numbered],
        )
        size += len(batch)
    return size


async def _batches(pieces: AsyncIterator[bytes], size: int) -> AsyncIterator[bytes]:
    held = bytearray()
    async for piece in pieces:
        held += piece
        while len(held) >= size:
            yield bytes(held[:size])
            del held[:size]
    if held:
        yield bytes(held)
