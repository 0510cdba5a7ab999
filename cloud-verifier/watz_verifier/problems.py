"""Failures as HTTP answers (RFC 9457), each with a stable code."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.refusal import Refusal
from watz_verifier.database import UNAVAILABLE

_log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_CODES = {
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    429: "rate_limited",
    500: "internal_error",
    503: "unavailable",
}


class BadRow(BaseModel):
    line: int
    problem: str


class Problem(BaseModel):
    type: str
    title: str
    status: int
    code: str
    detail: str
    rows: list[BadRow] | None = None


class Failure(WatzError):
    status = 400
    headers: Mapping[str, str] = {}


class Unauthenticated(Failure):
    status, headers = 401, {"WWW-Authenticate": "Bearer"}


class Forbidden(Failure):
    status = 403


class NotFound(Failure):
    status = 404


class Conflict(Failure):
    status = 409


class RateLimited(Failure):
    status = 429

    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many requests. Try again in {seconds} s.")
        self.headers = {"Retry-After": str(seconds)}


class Unavailable(Failure):
    status = 503


class BadRows(WatzError):
    def __init__(self, count: int, rows: list[BadRow]) -> None:
        shown = f" The first {len(rows)} are listed." if count > len(rows) else ""
        super().__init__(f"Nothing was imported. Mend {count} bad row{'s' * (count > 1)}.{shown}")
        self.rows = rows


def problem_for(error: Exception) -> JSONResponse:
    match error:
        case Refusal(code=code):
            status = 413 if code is Code.TOO_LARGE else 403 if code >= Code.UNKNOWN_SESSION else 400
            headers = {"Watz-Code": str(int(code))}
            return _answer(status, error.detail or code.meaning, headers, code.slug)
        case Failure():
            return _answer(error.status, str(error), error.headers)
        case BadRows():
            return _answer(422, str(error), code="bad_rows", rows=error.rows)
        case WatzError():
            return _answer(400, str(error))
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return _answer(422, "; ".join(faults))
        case HTTPException():
            return _answer(error.status_code, error.detail, error.headers)
        case ClientDisconnect():
            return _answer(400, "The request ended early.")
    if isinstance(error, UNAVAILABLE):
        _log.warning("The database is unavailable: %r", error)
        return _answer(503, "The verifier cannot reach its database. Try again later.")
    _log.error("A request failed", exc_info=error)
    return _answer(500, "The verifier failed. Its log has the cause.")


def invalid(error: ValidationError) -> RequestValidationError:
    return RequestValidationError(error.errors(include_input=False))


def _answer(
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    code: str | None = None,
    rows: list[BadRow] | None = None,
) -> JSONResponse:
    code = code or _CODES.get(status, "invalid_request")
    # A detail can quote the request, and JSON from outside can hold half a surrogate pair.
    detail = detail.encode(errors="replace").decode()
    kind, title = f"urn:watz:problem:{code}", HTTPStatus(status).phrase
    body = Problem(type=kind, title=title, status=status, code=code, detail=detail, rows=rows)
    return JSONResponse(body.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)
