"""Signing a browser in, with a cookie that its scripts cannot read."""

from fastapi import Response
from pydantic import BaseModel, Field

from watz_verifier.access import sessions
from watz_verifier.access.roles import Role
from watz_verifier.access.sign_in import Authorization, Credentials, sign_in, sign_in_with_oidc
from watz_verifier.audit.store import record
from watz_verifier.calls import Call, Incoming
from watz_verifier.console.serving import BASE
from watz_verifier.inputs import Body
from watz_verifier.problems import Forbidden, Unauthenticated
from watz_verifier.routing import Routes

routes = Routes("access")


class LinkCode(Body):
    link: str = Field(pattern="^[!-~]+$", max_length=128, description="What follows `#link=`.")


class Link(BaseModel):
    path: str = Field(description="To put after the verifier's URL.")
    minutes: int = Field(description="How long it lasts if it is not used.")


@routes.post("/v1/session", Role.ANYONE, status_code=204)
async def begin_session(
    call: Call, given: Credentials | Authorization | LinkCode, response: Response
) -> None:
    """For the console. Sets a cookie that lasts 12 hours. Send the header `Watz-Console`."""
    sessions.refuse_forgery(call.request)
    if isinstance(given, LinkCode):
        secret = await _use_link(call, given.link)
    else:
        if isinstance(given, Credentials):
            token = await sign_in(call, given)
        else:
            token = await sign_in_with_oidc(call, given)
        secret = await sessions.begin(call.pool, token.id)
    sessions.set_cookie(call.request, response, secret)


@routes.post("/v1/session/links", Role.VIEWER)
async def create_link(call: Call) -> Link:
    """A link that signs one browser in, once, with the rights of the token that makes this call."""
    if call.caller.session:
        raise Forbidden("A session cannot prolong itself with a link. Use `watz console`.")
    async with call.change("session.link", str(call.caller.token)) as change:
        code = await sessions.begin(change.db, call.caller.token, is_link=True)
    # A browser sends no fragment, so the code stays out of the logs of proxies.
    return Link(path=f"{BASE}#link={code}", minutes=sessions.LINK_LIFETIME.seconds // 60)


async def _use_link(call: Incoming, code: str) -> str:
    async with call.pool.acquire() as db, db.transaction():
        secret = await sessions.use_link(db, code)
        if not secret or not (caller := await sessions.caller_of(db, secret)):
            raise Unauthenticated(
                "That link was used already, or has expired. `watz console` prints a new one."
            )
        await record(db, caller.name, call.address, "session.begin", str(caller.token), {})
    return secret
