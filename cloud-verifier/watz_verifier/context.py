"""What a request handler works with. It holds no state of the fleet: that is in PostgreSQL."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from watz_verifier.database import Pool
from watz_verifier.online_keys import OnlineKeys
from watz_verifier.settings import Settings

_COMPILERS_AT_ONCE = 2


@dataclass(frozen=True)
class Context:
    settings: Settings
    keys: OnlineKeys
    pool: Pool
    gateway_ready: asyncio.Event = field(default_factory=asyncio.Event)
    compilers: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(_COMPILERS_AT_ONCE)
    )


async def _of_request(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Verifier = Annotated[Context, Depends(_of_request)]
