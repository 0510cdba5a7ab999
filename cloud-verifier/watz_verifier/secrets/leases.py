"""The calls on leases: how long an app that was granted a secret may run without attesting."""

from pydantic import BaseModel, Field

from watz_sdk.errors import WatzError
from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.inputs import Body, Name
from watz_verifier.problems import NotFound
from watz_verifier.routing import Routes

routes = Routes("leases")

# An offline board writes its record for each eighth of a lease, and RPMB wears.
_SHORTEST = 3600
_LONGEST = 366 * 86400


class LeaseRequest(Body):
    seconds: int = Field(
        ge=1,
        le=_LONGEST,
        description="Of running time. At least an hour, unless the server is for development.",
        examples=[86400],
    )


class Lease(BaseModel):
    secret: str
    seconds: int


@routes.get("/v1/apps/{app}/leases", Role.VIEWER)
async def list_leases(call: Call, app: Name) -> list[Lease]:
    query = "SELECT secret, seconds FROM leases WHERE app = $1 ORDER BY secret"
    return [Lease(**row) for row in await call.pool.fetch(query, app)]


@routes.put("/v1/apps/{app}/leases/{name}", Role.OPERATOR)
async def set_lease(call: Call, app: Name, name: Name, lease: LeaseRequest) -> Lease:
    """A board takes it up when the app next attests. It may be set before the secret is."""
    if lease.seconds < _SHORTEST and not call.context.settings.development:
        raise WatzError("A lease is at least an hour.")
    async with call.change("lease.set", f"{app}/{name}") as change:
        await change.db.execute(
            """INSERT INTO leases VALUES ($1, $2, $3)
               ON CONFLICT (app, secret) DO UPDATE SET seconds = $3""",
            *(app, name, lease.seconds),
        )
        change.note(seconds=lease.seconds)
    return Lease(secret=name, seconds=lease.seconds)


@routes.delete("/v1/apps/{app}/leases/{name}", Role.OPERATOR, status_code=204)
async def lift_lease(call: Call, app: Name, name: Name) -> None:
    """Boards that hold the secret may then keep it for ever. Deleting a secret does not do this."""
    async with call.change("lease.lift", f"{app}/{name}") as change:
        lift = "DELETE FROM leases WHERE app = $1 AND secret = $2 RETURNING true"
        if not await change.db.fetchval(lift, app, name):
            raise NotFound(f"{name} of {app} has no lease. See `watz secret leases {app}`.")
