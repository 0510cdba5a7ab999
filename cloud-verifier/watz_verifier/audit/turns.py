"""Changes to what boards run take turns, so that a board endorsed during a push gets it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from watz_verifier.context import Context
from watz_verifier.database import Connection, lock
from watz_verifier.problems import RateLimited

MOST_WAITING = 100


class Turns:
    def __init__(self) -> None:
        self._lock, self._waiting = asyncio.Lock(), 0

    @contextlib.asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        if self._waiting >= MOST_WAITING:
            raise RateLimited(1)
        self._waiting += 1
        try:
            async with self._lock:
                yield
        finally:
            self._waiting -= 1


@contextlib.asynccontextmanager
async def transaction(context: Context, *, fleet: bool) -> AsyncIterator[Connection]:
    """A `fleet` one queues before it takes a connection, so that a burst leaves the pool free."""
    turn = context.part(Turns).take() if fleet else contextlib.nullcontext()
    async with turn, context.pool.acquire() as db, db.transaction():
        if fleet:
            await lock(db, "fleet")
        yield db
