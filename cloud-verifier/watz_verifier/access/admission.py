"""The checks before every handler: token or session, rate, role and app."""

from watz_verifier.access import sessions
from watz_verifier.access.roles import Role
from watz_verifier.access.tokens import caller_of
from watz_verifier.calls import Incoming
from watz_verifier.operation.rates import origin
from watz_verifier.problems import Unauthenticated


async def admit(call: Incoming, role: Role, app: str | None = None) -> None:
    rates = call.context.rates
    if role is Role.ANYONE:
        rates.address.take(origin(call.address))
        return
    scheme, _, token = _authorization(call).partition(" ")
    caller = None
    if scheme.lower() == "bearer":
        caller = await caller_of(call.context, token)
    elif cookie := sessions.cookie_of(call.request):
        sessions.refuse_forgery(call.request)
        caller = await sessions.caller_of(call.context.quick, cookie)
    if caller is None:
        rates.address.take(origin(call.address))
        raise Unauthenticated(
            "The token is missing or wrong, or has expired. Set WATZ_TOKEN, or use `watz login`."
        )
    call.caller = caller
    rates.caller.take(caller.name)
    caller.require(role)
    if app is not None:
        caller.require_app(app)


def _authorization(call: Incoming) -> str:
    headers: dict[bytes, bytes] = dict(call.request.scope["headers"])
    return headers.get(b"authorization", b"").decode("latin-1")
