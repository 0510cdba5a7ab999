"""Signing in and out, and the caller's own account."""

import logging
from functools import partial

from fastapi import Response
from pydantic import BaseModel, Field

from watz_verifier.access import oidc, passwords, sessions, tokens
from watz_verifier.access.accounts import AccountName
from watz_verifier.access.guessing import guess
from watz_verifier.access.roles import Role
from watz_verifier.audit.store import audited
from watz_verifier.calls import Call, Incoming
from watz_verifier.inputs import Body
from watz_verifier.operation.rates import origin
from watz_verifier.problems import Conflict, Forbidden, NotFound, Unauthenticated
from watz_verifier.routing import Routes
from watz_verifier.settings import Provider

routes = Routes("access")
_log = logging.getLogger(__name__)

_WRONG = "The name or the password is wrong."


class Credentials(Body):
    name: AccountName
    password: passwords.Password


class Authorization(Body):
    code: str = Field(pattern="^[ -~]+$", max_length=4096)
    code_verifier: str = Field(pattern="^[A-Za-z0-9._~-]{43,128}$")
    redirect_uri: str = Field(
        pattern="^[!-~]+$", max_length=2048, examples=["http://127.0.0.1:8400/"]
    )


class OidcClient(BaseModel):
    authorization_endpoint: str
    client_id: str
    scope: str = "openid email"


class PasswordChange(Body):
    old: passwords.Password
    new: passwords.NewPassword


class Me(BaseModel):
    name: str
    role: str
    apps: list[str]


@routes.post("/v1/sign-in", Role.ANYONE)
async def sign_in(call: Call, given: Credentials) -> tokens.NewToken:
    """The token lasts 12 hours."""
    if not (stored := await _matching_hash(call, given.name, given.password)):
        raise Unauthenticated(_WRONG)
    return await _begin(call, given.name, "password_hash", stored)


@routes.get("/v1/sign-in/oidc", Role.ANYONE)
async def show_oidc(call: Call) -> OidcClient:
    """Send the browser there with an S256 `code_challenge`, and that as the `nonce` too."""
    provider = _provider(call)
    endpoint = await oidc.authorization_endpoint(provider)
    return OidcClient(authorization_endpoint=endpoint, client_id=provider.client_id)


@routes.post("/v1/sign-in/oidc", Role.ANYONE)
async def sign_in_with_oidc(call: Call, given: Authorization) -> tokens.NewToken:
    """An admin must have made an account for the identity."""
    found = await oidc.identities(
        _provider(call), given.code, given.code_verifier, given.redirect_uri
    )
    for identity in found:
        if name := await call.pool.fetchval("SELECT name FROM accounts WHERE oidc = $1", identity):
            return await _begin(call, name, "oidc", identity)
    raise Forbidden(f"No account is bound to {' or '.join(found)}. Ask an admin for one.")


@routes.post("/v1/sign-out", Role.VIEWER, status_code=204)
async def sign_out(call: Call, response: Response) -> None:
    """Ends the token, or the browser's session, that makes this call."""
    if call.caller.session:
        async with call.change("session.end", str(call.caller.token)) as change:
            await change.db.execute("DELETE FROM sessions WHERE hash = $1", call.caller.session)
        sessions.set_cookie(call.request, response, None)
        return
    async with call.change("token.revoke", str(call.caller.token)) as change:
        ending = "UPDATE tokens SET revoked_at = now() WHERE id = $1"
        await change.db.execute(ending, call.caller.token)


@routes.get("/v1/me", Role.VIEWER)
async def show_me(call: Call) -> Me:
    return Me(name=call.caller.name, role=call.caller.role.value, apps=list(call.caller.apps))


@routes.put("/v1/me/password", Role.VIEWER, status_code=204)
async def change_password(call: Call, given: PasswordChange) -> None:
    """Ends the account's other sign-ins."""
    if not (name := call.caller.account):
        raise Conflict("An API token has no password. Sign in with `watz login`.")
    if not (stored := await _matching_hash(call, name, given.old)):
        raise Conflict("The old password is wrong.")
    hashed = await passwords.hash_password(given.new)
    async with call.change("account.password", name) as change:
        update = "UPDATE accounts SET password_hash = $3 WHERE name = $1 AND password_hash = $2"
        if await change.db.execute(update, name, stored, hashed) == "UPDATE 0":
            raise Conflict("The password was changed meanwhile.")
        others = "DELETE FROM tokens WHERE account = $1 AND id <> $2"
        await change.db.execute(others, name, call.caller.token)


async def _matching_hash(call: Incoming, name: str, password: str) -> str | None:
    rates, source = call.context.rates, origin(call.address)
    rates.sign_in_address.take(source)
    query = "SELECT password_hash FROM accounts WHERE name = $1"
    stored: str | None = await call.pool.fetchval(query, name)
    query = "SELECT true FROM sign_in_origins WHERE account = $1 AND origin = $2"
    familiar = bool(await call.pool.fetchval(query, name, source))
    check = partial(passwords.is_right, password, stored)
    if await guess(rates, name, source, check, familiar=familiar):
        return stored
    # A name that is no account's may be a password in the wrong field.
    fields = {"account": name if stored else None, "address": call.address}
    _log.warning("A password was wrong", extra={"fields": fields})
    return None


async def _begin(call: Incoming, name: str, column: str, proof: str) -> tokens.NewToken:
    async with audited(
        call.context, f"account:{name}", call.address, "account.sign_in", name
    ) as change:
        # An admin may have changed the account while the proof was checked.
        unchanged = f"SELECT true FROM accounts WHERE name = $1 AND {column} = $2 FOR SHARE"
        if not await change.db.fetchval(unchanged, name, proof):
            raise Unauthenticated(_WRONG)
        await change.db.execute(
            """INSERT INTO sign_in_origins VALUES ($1, $2)
               ON CONFLICT (account, origin) DO UPDATE SET seen_at = now()""",
            *(name, origin(call.address)),
        )
        change.note(by=column.removesuffix("_hash"))
        return await tokens.issue(change.db, name, sessions.LIFETIME, None)


def _provider(call: Incoming) -> Provider:
    if call.context.settings.oidc is None:
        raise NotFound("This verifier has no OIDC provider. Sign in with a password.")
    call.context.rates.sign_in_address.take(origin(call.address))
    return call.context.settings.oidc
