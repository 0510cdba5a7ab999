"""What the gateway does with each message from a board. The broker vouches for the board's id."""

from typing import NamedTuple

from watz_sdk.formats import mqtt
from watz_verifier.context import Context
from watz_verifier.deployments.desired import bundle_chunk, signed_desired_state
from watz_verifier.devices.store import note_offline, note_state
from watz_verifier.logs.store import save_log

SUBJECTS = ("state", "offline", "fetch", "log")


class Outgoing(NamedTuple):
    topic: str
    payload: bytes


async def handle(context: Context, device_id: str, subject: str, data: bytes) -> Outgoing | None:
    match subject:
        case "state":
            if await note_state(context.pool, device_id, mqtt.State.decode(data)):
                return await desired_message(context, device_id)
        case "offline":
            await note_offline(context.pool, device_id)
        case "fetch":
            fetch = mqtt.Fetch.decode(data)
            if piece := await bundle_chunk(context.pool, device_id, fetch):
                chunk = mqtt.Chunk(fetch.bundle_hash, fetch.offset, piece)
                return Outgoing(f"watz/{device_id}/down/chunk", chunk.encode())
        case "log":
            await save_log(context.pool, device_id, mqtt.Log.decode(data))
    return None


async def desired_message(context: Context, device_id: str) -> Outgoing | None:
    state = await signed_desired_state(context.pool, context.keys.release, device_id)
    if state is None:
        return None
    desired = mqtt.Desired(context.keys.key_list, state)
    return Outgoing(f"watz/{device_id}/down/desired", desired.encode())
