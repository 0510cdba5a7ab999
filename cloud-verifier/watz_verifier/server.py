"""Puts the verifier together, and runs it until it is told to stop."""

import asyncio
import socket

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException

from watz_sdk.errors import WatzError
from watz_verifier.access.guard import Guard
from watz_verifier.access.tokens import install_token
from watz_verifier.attestation import board_routes as boards
from watz_verifier.attestation import routes as attestation
from watz_verifier.context import Context, Verifier
from watz_verifier.database import open_database
from watz_verifier.deployments import routes as deployments
from watz_verifier.devices import routes as devices
from watz_verifier.firmware import routes as firmware
from watz_verifier.gateway.connection import run_gateway
from watz_verifier.logs import routes as logs
from watz_verifier.online_keys import OnlineKeys
from watz_verifier.problems import answer_failures
from watz_verifier.releases import routes as releases
from watz_verifier.secrets import routes as secrets
from watz_verifier.settings import Address, Settings
from watz_verifier.sweeping import sweep_for_ever

_health = APIRouter()


@_health.get("/ready", status_code=204)
async def ready(verifier: Verifier) -> None:
    await verifier.pool.execute("SELECT")
    if not verifier.gateway_ready.is_set():
        raise HTTPException(503, "The verifier is not connected to the broker.")


def create_app(context: Context) -> FastAPI:
    app = FastAPI(title="WATZ verifier", docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.context = context
    app.include_router(_health)
    for subject in (boards, attestation, devices, firmware, releases, deployments, secrets, logs):
        app.include_router(subject.router, prefix="/v1")
    app.add_middleware(Guard, pool=context.pool)
    answer_failures(app)
    return app


async def serve(settings: Settings) -> None:
    keys = OnlineKeys(settings.keys)
    with _listen(settings.listen) as listener:
        pool = await open_database(settings.database_url, keys.storage_key("key check"))
        await install_token(pool, settings.token)
        context = Context(settings, keys, pool)
        config = uvicorn.Config(
            create_app(context),
            ssl_context_factory=lambda *_: keys.https_tls,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=2,  # an idle TLS client uses all of it
        )
        async with asyncio.TaskGroup() as tasks:
            background = [tasks.create_task(job(context)) for job in (run_gateway, sweep_for_ever)]
            await uvicorn.Server(config).serve([listener])
            for task in background:
                task.cancel()
        pool.terminate()


def _listen(address: Address) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server(address, family=family)
    except OSError as error:
        raise WatzError(f"Could not listen: {error.strerror}. Change WATZ_LISTEN.") from None
