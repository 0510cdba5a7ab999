"""The connection pool, and bringing the schema up to date."""

import contextlib
import json
from collections.abc import AsyncIterator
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
    asyncpg.TransactionRollbackError,
    asyncpg.ReadOnlySQLTransactionError,  # a standby, during a failover
    asyncpg.InternalClientError,  # the server's farewell came between two queries
)


# These tables grow from nothing between analyses, and a plan made for an empty one would stay.
_BY_KEY = {"enable_seqscan": "off", "enable_hashjoin": "off", "enable_mergejoin": "off"}
_QUICK = _BY_KEY | {"jit": "off", "plan_cache_mode": "force_generic_plan"}
# The best plan for a search depends on what is searched for.
_GENERAL = {"jit": "off", "plan_cache_mode": "force_custom_plan", "work_mem": "64MB"}


@contextlib.asynccontextmanager
async def open_pools(url: str) -> AsyncIterator[tuple[Pool, Pool]]:
    """Bring the schema up to date, and give the general pool and the quick one."""
    try:
        await _migrate(url)
    except (*UNAVAILABLE, asyncpg.PostgresError, DBAPIError, CommandError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise WatzError(f"Could not open the database: {cause}. Check WATZ_DATABASE_URL.") from None
    options: dict[str, Any] = {"min_size": 0, "init": _init, "reset": _no_reset, "timeout": 10}
    pool = await asyncpg.create_pool(url, max_size=10, server_settings=_GENERAL, **options)
    quick = await asyncpg.create_pool(
        url, max_size=12, server_settings=_QUICK, command_timeout=30, **options
    )
    try:
        yield pool, quick
    finally:
        pool.terminate()
        quick.terminate()


class Conditions:
    """A WHERE clause of only the filters that were given, with their values as parameters."""

    def __init__(self) -> None:
        self.values: list[object] = []
        self._parts: list[str] = []

    def add(self, template: str, *values: object) -> None:
        """Each `{}` stands for a value. A value of None leaves the condition out."""
        if None not in values:
            first = len(self.values) + 1
            self.values += values
            self._parts.append(template.format(*(f"${first + n}" for n in range(len(values)))))

    def __str__(self) -> str:
        return " AND ".join(self._parts) or "true"


async def lock(connection: Connection, name: str) -> None:
    """Until the transaction ends, keep out every replica that asks for the same name."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name)


async def try_lock(connection: Connection, name: str) -> bool:
    """As `lock`, for work that can be left for later. Return whether it was free."""
    query = "SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))"
    return bool(await connection.fetchval(query, name))


@contextlib.asynccontextmanager
async def by_index(connection: Connection) -> AsyncIterator[None]:
    """In a transaction, plan look-ups by key for tables that have grown since their analysis."""
    await connection.execute("; ".join(f"SET LOCAL {name} = off" for name in _BY_KEY))
    yield
    await connection.execute("; ".join(f"SET LOCAL {name} TO DEFAULT" for name in _BY_KEY))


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
