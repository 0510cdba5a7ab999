"""Keeps the results that were asked for last, and makes each only once however many ask."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable

_OVERHEAD = 512


class Cache:
    def __init__(self, limit: int) -> None:
        self._room = limit
        self._kept: OrderedDict[Hashable, bytes] = OrderedDict()
        self._making: dict[Hashable, asyncio.Event] = {}

    async def get(self, key: Hashable, make: Callable[[], Awaitable[bytes | None]]) -> bytes | None:
        """Neither None nor a failure is kept, so the next in line tries again."""
        while key in self._making:
            await self._making[key].wait()
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        self._making[key] = asyncio.Event()
        try:
            if (value := await make()) is not None:
                self._keep(key, value)
            return value
        finally:
            self._making.pop(key).set()

    def _keep(self, key: Hashable, value: bytes) -> None:
        self._kept[key] = value
        self._room -= len(value) + _OVERHEAD
        while self._room < 0:
            self._room += len(self._kept.popitem(last=False)[1]) + _OVERHEAD
