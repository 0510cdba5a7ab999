"""What a replica works with. It holds no state of the fleet: that is in PostgreSQL."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from watz_verifier.batching import Batch, Item, Result
from watz_verifier.database import Pool
from watz_verifier.keys.online import OnlineKeys
from watz_verifier.operation.metrics import Metrics
from watz_verifier.operation.rates import Rates
from watz_verifier.settings import Settings

T = TypeVar("T")
MOST_MODULES = 4


@dataclass
class Context:
    settings: Settings
    keys: OnlineKeys  # replaced when the folder changes
    pool: Pool  # for operators' calls
    quick: Pool  # for look-ups by key, so that boards never wait behind a long query
    rates: Rates
    replica: str = field(default_factory=lambda: os.urandom(8).hex())
    metrics: Metrics = field(default_factory=Metrics)
    gateway_ready: asyncio.Event = field(default_factory=asyncio.Event)
    compilers: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    # Each holds a connection for as long as its sender takes.
    uploads: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(3))
    # Each holds a whole module in memory, until it is compiled.
    modules: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MOST_MODULES))
    _parts: dict[object, Any] = field(default_factory=dict)

    def part(self, make: Callable[[], T]) -> T:
        """This replica's one result of `make`: a subject's cache or queue."""
        if make not in self._parts:
            self._parts[make] = make()
        part: T = self._parts[make]
        return part

    def batched(
        self, run: Callable[[Pool, Sequence[Item]], Awaitable[Sequence[Result]]], item: Item
    ) -> Awaitable[Result]:
        if run not in self._parts:
            self._parts[run] = Batch(partial(run, self.quick))
        batch: Batch[Item, Result] = self._parts[run]
        return batch(item)
