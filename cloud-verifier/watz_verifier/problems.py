"""Failures as HTTP answers (RFC 9457)."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.refusal import Refusal
from watz_verifier.database import UNAVAILABLE

_log = logging.getLogger(__name__)


class NotFound(WatzError):
    pass


class Conflict(WatzError):
    pass


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    # A detail can quote the request, and JSON from outside can hold half a surrogate pair.
    detail = detail.encode(errors="replace").decode()
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JSONResponse(body, status, headers, media_type="application/problem+json")


def problem_for(error: Exception) -> JSONResponse:
    match error:
        case Refusal(code=code):
            status = 413 if code is Code.TOO_LARGE else 403 if code >= Code.UNKNOWN_SESSION else 400
            return problem(status, error.detail or code.meaning, {"Watz-Code": str(int(code))})
        case WatzError():
            return problem({NotFound: 404, Conflict: 409}.get(type(error), 400), str(error))
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return problem(422, "; ".join(faults))
        case HTTPException():
            return problem(error.status_code, error.detail, dict(error.headers or {}))
        case ClientDisconnect():
            return problem(400, "The request ended early.")
        case _:
            _log.warning("The database is unavailable: %r", error)
            return problem(503, "The verifier cannot reach its database. Try again later.")


def answer_failures(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        return problem_for(error)

    for kind in (WatzError, RequestValidationError, HTTPException, ClientDisconnect, *UNAVAILABLE):
        app.add_exception_handler(kind, handle)
