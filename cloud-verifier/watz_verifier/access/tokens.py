"""Tokens, of the API and of sign-ins. They are long and random, so one fast hash protects them."""

import datetime
import secrets
from collections.abc import Sequence

from pydantic import BaseModel, Field

from watz_sdk.formats.fields import sha256
from watz_verifier.access.roles import Caller, Rights, Role
from watz_verifier.audit.store import SYSTEM, record
from watz_verifier.context import Context
from watz_verifier.database import Connection, Pool, lock

# No other token can have this name, as it has a space.
_FIRST = "first token"
_FIRST_LIFETIME = datetime.timedelta(days=30)


class NewToken(BaseModel):
    id: int
    token: str = Field(description="Shown this once.", examples=["watz_k3J…"])
    expires_at: datetime.datetime


async def caller_of(context: Context, token: str) -> Caller | None:
    """Asked afresh for each request, so a revocation holds at once on every replica."""
    return await context.batched(_look_up, sha256(token.encode()))


async def _look_up(pool: Pool, hashes: Sequence[bytes]) -> list[Caller | None]:
    rows = await pool.fetch(
        """SELECT hash, id, t.name, account, coalesce(a.role, t.role), coalesce(a.apps, t.apps)
           FROM tokens t LEFT JOIN accounts a ON a.name = account
           WHERE hash = ANY($1) AND expires_at > now() AND revoked_at IS NULL""",
        set(hashes),
    )
    found = {}
    for digest, number, name, account, role, apps in rows:
        actor = Caller.name_of(number, name, account)
        found[digest] = Caller(actor, Role(role), tuple(apps), account, number)
    return [found.get(digest) for digest in hashes]


async def issue(
    db: Connection, name: str, lifetime: datetime.timedelta, rights: Rights | None
) -> NewToken:
    """Without `rights`, it has those that the account `name` has at each use."""
    token = f"watz_{secrets.token_urlsafe(32)}"
    holder = (None, rights.role, rights.apps) if rights else (name, None, None)
    (row,) = await db.fetch(
        """INSERT INTO tokens (hash, name, expires_at, account, role, apps)
           VALUES ($1, $2, now() + $3, $4, $5, $6) RETURNING id, expires_at""",
        *(sha256(token.encode()), name, lifetime, *holder),
    )
    return NewToken(**row, token=token)


async def install_first_token(context: Context) -> None:
    """The configured token is an admin's, with which to make accounts. It replaces the last."""
    settings = context.settings
    digest = sha256(settings.token.encode()) if settings.token else b""
    async with context.pool.acquire() as db, db.transaction():
        await lock(db, "first token")
        ended = await db.fetch(
            """UPDATE tokens SET revoked_at = now()
               WHERE name = $1 AND hash <> $2 AND revoked_at IS NULL RETURNING id""",
            *(_FIRST, digest),
        )
        for (number,) in ended:
            await record(db, SYSTEM, None, "token.revoke", str(number), {"name": _FIRST})
        if digest and (
            number := await db.fetchval(
                """INSERT INTO tokens (hash, name, role, apps, expires_at)
                   VALUES ($1, $2, 'admin', '{}', now() + $3)
                   ON CONFLICT DO NOTHING RETURNING id""",
                *(digest, _FIRST, _FIRST_LIFETIME),
            )
        ):
            await record(db, SYSTEM, None, "token.create", str(number), {"name": _FIRST})
        if settings.development:
            renewal = "UPDATE tokens SET expires_at = now() + $2, revoked_at = NULL WHERE hash = $1"
            await db.execute(renewal, digest, _FIRST_LIFETIME)
