"""Runs one replica until it is told to stop."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import time
from collections.abc import Awaitable, Callable

import uvicorn

from watz_sdk.errors import WatzError
from watz_verifier.access.tokens import install_first_token
from watz_verifier.api import Api
from watz_verifier.context import Context
from watz_verifier.database import UNAVAILABLE, open_pools
from watz_verifier.devices.ageing import age_devices
from watz_verifier.gateway.connection import run_gateway
from watz_verifier.gateway.inbox import Inbox
from watz_verifier.keys import following
from watz_verifier.keys.online import OnlineKeys
from watz_verifier.operation.connections import PATIENCE_SECONDS, HttpConnection
from watz_verifier.operation.rates import Rates
from watz_verifier.overview.tallies import tally_attestations
from watz_verifier.releases.recompiling import recompile
from watz_verifier.rollouts.driving import drive
from watz_verifier.rollouts.keeping import forget_old_rollouts
from watz_verifier.rollouts.revoked import reassign_revoked
from watz_verifier.settings import Address, Settings
from watz_verifier.sweeping import sweep
from watz_verifier.webhooks.sending import send_due

_log = logging.getLogger(__name__)

Job = Callable[[Context], Awaitable[None]]
# Every replica runs them all, with these pauses in seconds.
_JOBS: tuple[tuple[Job, float], ...] = (
    (run_gateway, 0.5),
    (following.follow_folder, 1),
    (recompile, 2),
    (reassign_revoked, 1),
    (drive, 0.1),
    (forget_old_rollouts, 600),
    (send_due, 0.5),
    (tally_attestations, 1),
    (age_devices, 5),
    (sweep, 60),
)
_DRAIN_SECONDS = 25


class _Server(uvicorn.Server):
    def __init__(self, context: Context) -> None:
        self._api, self._context = Api(context), context
        proxies = context.settings.trusted_proxies
        config = uvicorn.Config(
            self._api,
            ssl_context_factory=lambda *_: context.keys.https_tls,
            proxy_headers=bool(proxies),
            forwarded_allow_ips=proxies,
            http=HttpConnection,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=PATIENCE_SECONDS,
        )
        super().__init__(config)

    async def on_tick(self, counter: int) -> bool:
        if counter % 50 == 0:  # of ten a second
            for connection in list(self.server_state.connections):
                if isinstance(connection, HttpConnection):
                    connection.close_if_stalled(time.monotonic())
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Wait for requests under way. uvicorn would also wait for idle TLS clients to answer."""
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                while self._is_busy() and not self.force_exit:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)

    def _is_busy(self) -> bool:
        unsent = (c.transport.get_write_buffer_size() for c in self.server_state.connections)
        return bool(self._api.in_flight or any(unsent) or self._context.part(Inbox).size)


async def serve(settings: Settings) -> None:
    keys = OnlineKeys(settings.keys)
    with _listen(settings.listen) as listener:
        async with open_pools(settings.database_url) as (pool, quick):
            context = Context(settings, keys, pool, quick, Rates.of(settings))
            await following.adopt(context, keys)
            await install_first_token(context)
            await age_devices(context)
            # uvicorn raises the signal again as it returns, which would cut the rest short.
            for ending in (signal.SIGTERM, signal.SIGINT):
                signal.signal(ending, lambda *_: None)
            server = _Server(context)
            # Collections would walk all that was loaded, hundreds of times a second under load.
            gc.freeze()
            gc.set_threshold(20_000)
            async with asyncio.TaskGroup() as tasks:
                jobs = [tasks.create_task(_repeat(context, *job)) for job in _JOBS]
                await server.serve([listener])
                while running := [job for job in jobs if job.cancel()]:  # a library may lose one
                    await asyncio.wait(running, timeout=1)
            with contextlib.suppress(*UNAVAILABLE):
                await following.leave(context)
    _log.info("Stopped")


async def _repeat(context: Context, job: Job, pause: float) -> None:
    last_cause = ""
    while True:
        try:
            await job(context)
            last_cause = ""
        except Exception as error:
            if repr(error) != last_cause:
                if isinstance(error, (WatzError, *UNAVAILABLE)):
                    _log.warning("%s will try again: %r", job.__name__, error)
                else:
                    _log.exception("%s failed, and will try again", job.__name__)
            last_cause = repr(error)
        await asyncio.sleep(pause)


def _listen(address: Address) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server(address, family=family)
    except OSError as error:
        raise WatzError(f"Could not listen: {error.strerror}. Change WATZ_LISTEN.") from None
