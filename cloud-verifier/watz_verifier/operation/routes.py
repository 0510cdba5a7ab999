"""For probes, Prometheus and client generators."""

import contextlib
from typing import Any

from fastapi import Response
from prometheus_client import generate_latest

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.database import UNAVAILABLE
from watz_verifier.devices.search import Filter, count
from watz_verifier.gateway.inbox import Inbox
from watz_verifier.problems import Unavailable
from watz_verifier.routing import Routes

routes = Routes("operation")


@routes.get("/health", Role.ANYONE, status_code=204)
async def health() -> None:
    """The process answers. A restart would not mend anything else."""


@routes.get("/ready", Role.ANYONE, status_code=204)
async def ready(call: Call) -> None:
    """The database and the broker are both within reach."""
    await call.context.quick.execute("SELECT")
    if not call.context.gateway_ready.is_set():
        raise Unavailable("The verifier is not connected to the broker.")


@routes.get("/metrics", Role.VIEWER, gives="text/plain")
async def metrics(call: Call) -> Response:
    """This replica's, in Prometheus's text format."""
    kept = call.context.metrics
    kept.connected.set(call.context.gateway_ready.is_set())
    kept.waiting.set(call.context.part(Inbox).size)
    with contextlib.suppress(*UNAVAILABLE):
        for status, boards in (await count(call.pool, Filter())).statuses.items():
            kept.devices.labels(status).set(boards)
    return Response(generate_latest(kept.registry), media_type="text/plain; version=0.0.4")


@routes.get("/openapi.json", Role.VIEWER)
async def openapi(call: Call) -> dict[str, Any]:
    """This document."""
    description: dict[str, Any] = call.request.app.state.description
    return description
