"""Secrets at rest: sealed a chunk at a time, so that none is ever whole in memory or plain on disk.

A stored chunk is as long as a record of msg3.
"""

import os
from collections.abc import AsyncIterator
from dataclasses import dataclass

from watz_sdk.formats.channel import RECORD_SIZE, seal, unseal
from watz_verifier.context import Context
from watz_verifier.database import Connection

_CHUNKS_AT_ONCE = 16


@dataclass(frozen=True)
class StoredSecret:
    id: bytes
    app: str
    name: str
    version: int
    size: int
    groups: list[str] | None  # None grants it on every board


async def save_secret(
    context: Context, app: str, name: str, pieces: AsyncIterator[bytes], groups: list[str] | None
) -> bytes:
    """Add a version, whole or not at all. `groups` of None keeps the grant; empty means all."""
    stored_id = os.urandom(16)
    key = context.keys.storage_key("secret", app, name, stored_id)
    async with context.pool.acquire() as connection, connection.transaction():
        size = await _save_chunks(connection, stored_id, key, pieces)
        await connection.execute(
            """WITH bumped AS (
                   INSERT INTO secrets AS s VALUES ($1, $2, 1, nullif($3::text[], '{}'))
                   ON CONFLICT (app, name) DO UPDATE SET version = s.version + 1,
                       groups = CASE WHEN $3 IS NULL THEN s.groups ELSE excluded.groups END
                   RETURNING version)
               INSERT INTO secret_versions SELECT $4, $1, $2, version, $5 FROM bumped""",
            *(app, name, groups, stored_id, size),
        )
    return stored_id


async def read_secret(
    context: Context, secret: StoredSecret, device_id: str
) -> AsyncIterator[bytes]:
    """Yield the chunks, and stop early if the board is revoked meanwhile."""
    key = context.keys.storage_key("secret", secret.app, secret.name, secret.id)
    for first in range(0, -(-secret.size // RECORD_SIZE), _CHUNKS_AT_ONCE):
        # A query for each batch: a slow board must not hold a connection.
        rows = await context.pool.fetch(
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
