"""Puts the subjects' routes together, behind the checks that every request passes."""

import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from watz_sdk.formats.fields import KIB
from watz_verifier.access import accounts, session_routes, sign_in, token_routes
from watz_verifier.access.admission import admit
from watz_verifier.access.roles import Role
from watz_verifier.attestation import board_routes
from watz_verifier.attestation import routes as attestation
from watz_verifier.audit import routes as audit
from watz_verifier.calls import Incoming
from watz_verifier.console.serving import is_console, serve_console
from watz_verifier.context import Context
from watz_verifier.devices import file_routes
from watz_verifier.devices import routes as devices
from watz_verifier.firmware import routes as firmware
from watz_verifier.groups import routes as groups
from watz_verifier.keys import routes as keys
from watz_verifier.logs import routes as logs
from watz_verifier.operation import routes as operation
from watz_verifier.operation.description import describe
from watz_verifier.overview import receipts
from watz_verifier.overview import routes as overview
from watz_verifier.problems import problem_for
from watz_verifier.publications import routes as readers
from watz_verifier.releases import routes as releases
from watz_verifier.results import routes as results
from watz_verifier.rollouts import routes as rollouts
from watz_verifier.routing import DirectHandler
from watz_verifier.secrets import leases
from watz_verifier.secrets import routes as secrets
from watz_verifier.volumes import routes as volumes
from watz_verifier.webhooks import routes as webhooks

SUBJECTS = (
    *(operation, board_routes, results, attestation, file_routes, devices, groups, firmware),
    *(releases, rollouts, secrets, logs, sign_in, accounts, token_routes, audit, webhooks, keys),
    *(readers, volumes, session_routes, overview, receipts, leases),
)
ROUTES = [route for subject in SUBJECTS for route in subject.routes]

_log = logging.getLogger("watz_verifier.requests")
_JSON_LIMIT = 256 * KIB
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class _Guarded(APIRoute):
    """Checks the caller before FastAPI reads a body, which it would do whole."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        role = Role((self.openapi_extra or {})["x-role"])

        async def guarded(request: Request) -> Response:
            request.scope["watz.route"] = self.path
            if self.body_field:
                request = Request(request.scope, _bounded(request.receive))
            try:
                await admit(request.scope["watz.call"], role, request.path_params.get("app"))
                return await handle(request)
            except Exception as error:
                return problem_for(error)

        return guarded


def _bounded(receive: Receive) -> Receive:
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > _JSON_LIMIT:
            raise HTTPException(413, "The request is over the limit of 256 KiB.")
        return message

    return counting


def create_router() -> FastAPI:
    async def answer(request: Request, error: Exception) -> Response:
        return problem_for(error)

    app = FastAPI(openapi_url=None, redirect_slashes=False)
    for route in ROUTES:
        app.router.add_api_route(
            route.path,
            route.handler,
            methods=[route.method],
            operation_id=route.handler.__name__,
            route_class_override=_Guarded,
            **route.options,
        )
    app.add_exception_handler(HTTPException, answer)  # for a path or a method that is not there
    app.state.description = describe(app)
    return app


class Api:
    def __init__(self, context: Context) -> None:
        self.in_flight = 0
        self._context = context
        self._router = create_router()
        self._direct: dict[tuple[str, str], tuple[Role, DirectHandler]] = {
            (route.method, route.path): (route.role, route.handler)
            for route in ROUTES
            if route.direct
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, route, status = time.monotonic(), scope["path"], 0
        call = Incoming(self._context, Request(scope, receive), (scope["client"] or ("",))[0])
        self.in_flight += 1
        try:
            direct = self._direct.get((scope["method"], route))
            if not direct and is_console(scope["method"], route):
                direct, route = (Role.ANYONE, serve_console), "/console"
            if direct:
                response = await _answer_directly(call, *direct)
                status = response.status_code
                await response(scope, receive, send)
            else:
                route, status = await self._answer_by_router(call, send)
        finally:
            self.in_flight -= 1
        self._context.metrics.note_request(route, status, time.monotonic() - started)

    async def _answer_by_router(self, call: Incoming, send: Send) -> tuple[str, int]:
        scope, status = call.request.scope, 0

        async def sending(message: Message) -> None:
            nonlocal status
            if not status:
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        scope["watz.call"] = call
        await self._router(scope, call.request.receive, sending)
        # Only the route's pattern is kept: a path or a query could hold anything.
        route = scope.get("watz.route", "unknown")
        if scope["method"] != "GET" or status >= 400:
            fields = {"method": scope["method"], "route": route, "status": status}
            fields |= {"caller": call.caller.name, "address": call.address}
            _log.info("request", extra={"fields": fields})
        return route, status


async def _answer_directly(call: Incoming, role: Role, handler: DirectHandler) -> Response:
    try:
        await admit(call, role)
        return await handler(call)
    except Exception as error:
        return problem_for(error)
