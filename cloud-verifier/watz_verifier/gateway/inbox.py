"""Boards' messages, between the broker and the workers.

Each board's are handled in order, and boards take turns, so one that floods delays and loses only
its own. Memory is bounded for each board and for all.
"""

import asyncio
import datetime
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from watz_sdk.formats.fields import KIB, MIB

_LARGEST = 32 * KIB
_BOARD_LIMIT, _LIMIT = 8 * MIB, 256 * MIB
_OVERHEAD = 256
_LOGS_AT_ONCE = 32


class Message(NamedTuple):
    subject: str
    payload: bytes
    heard: datetime.datetime

    @property
    def size(self) -> int:
        return len(self.payload) + _OVERHEAD


@dataclass
class _Waiting:
    messages: deque[Message] = field(default_factory=deque)
    size: int = 0


class Inbox:
    def __init__(self) -> None:
        self.size = 0
        self._boards: dict[str, _Waiting] = {}
        self._turns: asyncio.Queue[str] = asyncio.Queue()

    def put(self, device_id: str, message: Message) -> bool:
        """Return whether there was room."""
        waiting = self._boards.get(device_id) or _Waiting()
        if message.size > min(_LARGEST, _BOARD_LIMIT - waiting.size, _LIMIT - self.size):
            return False
        if device_id not in self._boards:
            self._boards[device_id] = waiting
            self._turns.put_nowait(device_id)
        waiting.messages.append(message)
        waiting.size += message.size
        self.size += message.size
        return True

    async def take(self) -> tuple[str, list[Message]]:
        """A board's next message, or a run of its logs. It has no other turn until `give_back`."""
        device_id = await self._turns.get()
        taken: list[Message] = []
        for message in self._boards[device_id].messages:
            if taken and not (message.subject == taken[0].subject == "log"):
                break
            taken.append(message)
            if len(taken) == _LOGS_AT_ONCE:
                break
        return device_id, taken

    def give_back(self, device_id: str, handled: int) -> None:
        waiting = self._boards[device_id]
        size = sum(waiting.messages.popleft().size for _ in range(handled))
        waiting.size -= size
        self.size -= size
        if waiting.messages:
            self._turns.put_nowait(device_id)
        else:
            del self._boards[device_id]
