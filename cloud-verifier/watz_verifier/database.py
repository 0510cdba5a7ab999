"""The connection pool, and bringing the schema up to date."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from asyncpg.pool import PoolConnectionProxy
from sqlalchemy import Connection as SyncConnection
from sqlalchemy import NullPool
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import create_async_engine

from watz_sdk.errors import WatzError

if TYPE_CHECKING:
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
    Connection: TypeAlias = PoolConnectionProxy[asyncpg.Record]
else:
    Pool, Connection = asyncpg.Pool, PoolConnectionProxy
Database: TypeAlias = Pool | Connection

# What asyncpg raises when the server is away, as opposed to a mistake in a query.
UNAVAILABLE = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
)


async def open_database(url: str, key_check: bytes) -> Pool:
    """`key_check` stands for the key-encryption key, which must be the one used before."""
    try:
        await _migrate(url)
        pool = await asyncpg.create_pool(url, min_size=0, max_size=10, init=_init, reset=_no_reset)
    except (*UNAVAILABLE, asyncpg.PostgresError, DBAPIError, CommandError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise WatzError(f"Could not open the database: {cause}. Check WATZ_DATABASE_URL.") from None
    await pool.execute("INSERT INTO key_check VALUES (true, $1) ON CONFLICT DO NOTHING", key_check)
    if await pool.fetchval("SELECT value FROM key_check") != key_check:
        await pool.close()
        raise WatzError(
            "The database belongs to another key-encryption key. "
            "Set WATZ_KEYS to the keys that it was made with."
        )
    return pool


async def lock(connection: Connection, name: str) -> None:
    """Until the transaction ends, keep out every replica that asks for the same name."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name)


async def _migrate(url: str) -> None:
    engine = create_async_engine(
        "postgresql+asyncpg://", async_creator=lambda: asyncpg.connect(url), poolclass=NullPool
    )
    async with engine.begin() as connection:
        await connection.run_sync(_upgrade)


def _upgrade(connection: SyncConnection) -> None:
    connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtextextended('schema', 0))")
    config = Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    command.upgrade(config, "head")


async def _init(connection: Any) -> None:
    await connection.set_type_codec(
        "jsonb", encoder=json.dumps, decoder=json.loads, schema="pg_catalog"
    )


async def _no_reset(connection: object) -> None:
    """No query leaves anything in its session, so the pool can skip a round trip."""
