"""A lost or damaged volume never resets by itself: only a signed launch record does that."""

from pydantic import BaseModel

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.devices import store as devices
from watz_verifier.inputs import Name, Reference
from watz_verifier.problems import NotFound
from watz_verifier.rollouts.assignments import restart
from watz_verifier.routing import Routes

routes = Routes("volumes")


class Volume(BaseModel):
    device: str
    app: str
    generation: int


@routes.post("/v1/apps/{app}/volumes/{device}/reset", Role.OPERATOR)
async def reset_volume(call: Call, app: Name, device: Reference) -> Volume:
    """The app restarts on that board with an empty volume. What it held is gone for good."""
    device_id = (await devices.find(call.pool, device)).id
    async with call.change("volume.reset", f"{app}/{device_id}", fleet=True) as change:
        generation = await restart(change.db, device_id, app)
        if generation is None:
            raise NotFound(f"Board {device_id} does not run {app}. Push it there first.")
        await change.db.execute(
            """INSERT INTO volume_generations VALUES ($1, $2, $3)
               ON CONFLICT (device_id, app) DO UPDATE SET generation = $3""",
            *(device_id, app, generation),
        )
    return Volume(device=device_id, app=app, generation=generation)
