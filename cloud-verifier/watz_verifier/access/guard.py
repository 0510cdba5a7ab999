"""Asks for a token before routing, so a new route is closed until it is listed here."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from watz_sdk.formats.fields import KIB
from watz_verifier.access import tokens
from watz_verifier.database import UNAVAILABLE, Pool
from watz_verifier.problems import problem, problem_for

PUBLIC_PATHS = frozenset(
    {"/ready", "/v1/attest/handshake", "/v1/attest/evidence", "/v1/enrol/challenge", "/v1/enrol"}
)
# FastAPI reads a JSON body whole. These routes take files, and set their own limits.
_UPLOADS = ("/v1/releases", "/v1/secrets/")
_JSON_LIMIT = 256 * KIB


class Guard:
    def __init__(self, app: ASGIApp, pool: Pool) -> None:
        self._app = app
        self._pool = pool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in PUBLIC_PATHS:
            await self._app(scope, receive, send)
        elif refusal := await self._refusal(Headers(scope=scope)):
            await refusal(scope, receive, send)
        else:
            is_upload = scope["path"].startswith(_UPLOADS)
            await self._app(scope, receive if is_upload else _bounded(receive), send)

    async def _refusal(self, headers: Headers) -> ASGIApp | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        try:
            if scheme.lower() == "bearer" and await tokens.is_valid(self._pool, token):
                return None
        except UNAVAILABLE as error:
            return problem_for(error)
        detail = "The token is missing or wrong. Set WATZ_TOKEN to an operator's token."
        return problem(401, detail, {"WWW-Authenticate": "Bearer"})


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
