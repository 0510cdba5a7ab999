"""Lets requests that arrive together share one statement, and one commit."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST = 256
# A statement costs as much as a signature. When it is busy, a replica waits this long to fill one.
_LINGER_SECONDS = 0.005


class Batch(Generic[Item, Result]):
    """A lone item goes at once. Those that come while a run is under way form the next.

    No item joins a run that began before it came, so an answer is never older than its question.
    """

    def __init__(self, run: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]]) -> None:
        self._run = run
        self._loop = asyncio.get_running_loop()  # which costs a system call
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._is_busy = False
        self._runner: asyncio.Task[None] | None = None

    def __call__(self, item: Item) -> asyncio.Future[Result]:
        future: asyncio.Future[Result] = self._loop.create_future()
        self._waiting.append((item, future))
        if self._runner is None:
            self._runner = self._loop.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        while self._waiting:
            if self._is_busy and len(self._waiting) < _LARGEST:
                await asyncio.sleep(_LINGER_SECONDS)
            taken, self._waiting = self._waiting[:_LARGEST], self._waiting[_LARGEST:]
            self._is_busy = len(taken) > 1
            try:
                results = await self._run([item for item, _ in taken])
                self._is_busy |= bool(self._waiting)
                for (_, future), result in zip(taken, results, strict=True):
                    if not future.done():
                        future.set_result(result)
            except Exception as error:
                for _, future in taken:
                    if not future.done():
                        future.set_exception(error)
        self._runner = None
