"""Browsers' sessions. Each stands for a token, and ends with it, but is never that token.

A one-time link is a session that no browser holds yet. Using it changes its secret.
"""

import datetime
import re
import secrets

from fastapi import Request, Response

from watz_sdk.formats.fields import sha256
from watz_verifier.access.roles import Caller, Role
from watz_verifier.database import Connection, Database
from watz_verifier.problems import Forbidden

LIFETIME = datetime.timedelta(hours=12)
LINK_LIFETIME = datetime.timedelta(minutes=15)
CONSOLE_HEADER = "Watz-Console"


async def caller_of(database: Database, secret: str) -> Caller | None:
    row = await database.fetchrow(
        """SELECT t.id, t.name, account, coalesce(a.role, t.role), coalesce(a.apps, t.apps)
           FROM sessions s JOIN tokens t ON t.id = token LEFT JOIN accounts a ON a.name = account
           WHERE s.hash = $1 AND NOT is_link AND least(s.expires_at, t.expires_at) > now()
             AND revoked_at IS NULL""",
        digest := sha256(secret.encode()),
    )
    if row is None:
        return None
    number, name, account, role, apps = row
    actor = Caller.name_of(number, name, account)
    return Caller(actor, Role(role), tuple(apps), account, number, session=digest)


async def begin(db: Database, token: int | None, *, is_link: bool = False) -> str:
    secret = secrets.token_urlsafe(32)
    await db.execute(
        "INSERT INTO sessions VALUES ($1, $2, $3, now() + $4)",
        *(sha256(secret.encode()), token, is_link, LINK_LIFETIME if is_link else LIFETIME),
    )
    return secret


async def use_link(db: Connection, code: str) -> str | None:
    secret = secrets.token_urlsafe(32)
    used = await db.fetchval(
        """UPDATE sessions SET hash = $2, is_link = false, expires_at = now() + $3
           WHERE hash = $1 AND is_link AND expires_at > now() RETURNING true""",
        *(sha256(code.encode()), sha256(secret.encode()), LIFETIME),
    )
    return secret if used else None


def refuse_forgery(request: Request) -> None:
    """Another origin can add no header without a preflight, which the verifier never grants.

    SameSite alone would let in a page on another port, or on a neighbouring subdomain.
    """
    from_elsewhere = request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    if from_elsewhere or (request.method != "GET" and CONSOLE_HEADER not in request.headers):
        raise Forbidden(
            f"Only the console's own pages, which send {CONSOLE_HEADER}, may use a session."
        )


def cookie_of(request: Request) -> str | None:
    return request.cookies.get(_cookie_name(request))


def set_cookie(request: Request, response: Response, secret: str | None) -> None:
    """None removes it."""
    seconds = int(LIFETIME.total_seconds()) if secret else 0
    response.set_cookie(
        _cookie_name(request), secret or "", seconds, secure=True, httponly=True, samesite="strict"
    )


def _cookie_name(request: Request) -> str:
    """A host's ports share their cookies, and several fleets can run on one host."""
    port = re.search(r":([0-9]{1,5})\Z", request.headers.get("host", ""))
    return f"__Host-watz-{port[1]}" if port else "__Host-watz"
