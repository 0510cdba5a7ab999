"""Answers `up/fetch`. A chunk is packed for the first board that asks, and kept for the rest."""

import asyncio
from dataclasses import replace
from functools import partial

from watz_sdk.formats import packing
from watz_sdk.formats.bundle import BUNDLE_LIMIT
from watz_sdk.formats.fields import MIB
from watz_sdk.formats.mqtt import Chunk, Fetch
from watz_verifier.context import Context
from watz_verifier.database import Database
from watz_verifier.transfers.cache import Cache
from watz_verifier.transfers.entitlement import allows_delta, app_wanting


def _messages() -> Cache:
    return Cache(128 * MIB)


async def answer_fetch(context: Context, device_id: str, fetch: Fetch) -> bytes | None:
    """The `down/chunk`; None unless that part exists and its bundle is meant for this board."""
    database = context.quick
    if fetch.offset >= BUNDLE_LIMIT:
        return None
    if not (app := await app_wanting(database, device_id, fetch.bundle_hash)):
        return None
    if fetch.base and not await allows_delta(database, app, fetch.bundle_hash, fetch.base):
        fetch = replace(fetch, base=None)
    return await context.part(_messages).get(fetch, partial(_message, database, fetch))


async def _message(database: Database, fetch: Fetch) -> bytes | None:
    key = fetch.bundle_hash, fetch.offset, fetch.base or b""
    packed = await database.fetchval(
        "SELECT data FROM packed_chunks WHERE bundle_hash = $1 AND start = $2 AND base = $3", *key
    )
    if not packed and (packed := await _pack(database, fetch)):
        await database.execute(
            "INSERT INTO packed_chunks VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", *key, packed
        )
    return Chunk(fetch.bundle_hash, fetch.offset, packed, fetch.base).encode() if packed else None


async def _pack(database: Database, fetch: Fetch) -> bytes | None:
    piece = await _read(database, fetch.bundle_hash, slice(fetch.offset, fetch.offset + 1))
    if not piece:
        return None
    prefix = await _read(database, fetch.base, packing.reach(fetch.offset)) if fetch.base else b""
    return await asyncio.to_thread(packing.pack, piece, prefix)


async def _read(database: Database, bundle_hash: bytes, starts: slice) -> bytes:
    rows = await database.fetch(
        """SELECT data FROM bundle_chunks WHERE bundle_hash = $1 AND start >= $2 AND start < $3
           ORDER BY start""",
        *(bundle_hash, starts.start, starts.stop),
    )
    return b"".join(data for (data,) in rows)
